// The nodes of a cluster, and their state.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/time.h"

namespace allot {

struct GuardRecord;

// Only compute nodes take jobs.
enum class NodeRole : std::uint8_t { compute, login, interactive, transfer };

struct Node {
  std::string name;
  std::uint32_t sockets = 1;
  std::uint32_t cores_per_socket = 1;
  std::uint32_t threads_per_core = 1;
  std::uint64_t memory_mib = 0;  // what jobs may use
  std::uint64_t tmp_disk_mib = 0;
  std::vector<std::string> features;
  std::vector<std::string> gpus;         // the model of each
  std::vector<std::string> gpu_devices;  // the device file of each, or empty if they are not known
  std::optional<std::uint64_t> installed_memory_mib;
  std::optional<std::uint32_t> clock_mhz;
  NodeRole role = NodeRole::compute;
  std::string description;
  bool trusted = false;  // its agent may vouch for an administrator

  [[nodiscard]] std::uint32_t cores() const { return sockets * cores_per_socket; }
  [[nodiscard]] std::uint32_t cpus() const { return cores() * threads_per_core; }
  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.sockets)(3, s.cores_per_socket)(4, s.threads_per_core)(5, s.memory_mib);
    f(6, s.tmp_disk_mib)(7, s.features)(8, s.gpus)(9, s.gpu_devices)(10, s.installed_memory_mib);
    f(11, s.clock_mhz)(12, s.role)(13, s.description)(14, s.trusted);
  }
};

// A switch of the interconnect. Together they form trees, with the nodes as leaves.
struct Switch {
  std::string name;
  std::vector<std::string> nodes;     // those plugged into it
  std::vector<std::string> switches;  // those beneath it

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.nodes)(3, s.switches); }
};

// Hardware that a one-machine cluster is told to assume. An absent member is as the machine really is.
struct ClaimedHardware {
  std::optional<std::uint32_t> nodes;
  std::optional<std::uint32_t> cpus;  // these two are of each node
  std::optional<std::uint64_t> memory_mib;

  [[nodiscard]] bool any() const { return nodes || cpus || memory_mib; }
  static void fields(auto& s, auto& f) { f(1, s.nodes)(2, s.cpus)(3, s.memory_mib); }
};

enum class Availability : std::uint8_t { up, drained, down };

// One reason for a node to be out of service. Each is lifted by itself, so that none hides another.
struct NodeMark {
  enum class Kind : std::uint8_t {
    administrator,
    not_responding,  // these two are lifted by the node's next Hello
    boot_failed,
    hardware,  // it has less than the site declares
    fault,     // a prolog or an epilog failed, or a process would not die
    suspect,   // jobs fail there that succeed elsewhere
    health,    // for as long as the site's check fails
    rest,      // it could not start jobs, and is tried again at `resume_at`
    reboot,    // these two empty it for what an administrator has asked
    power_down,
    breach,  // for as long as it cannot keep one of the hosts' rules
  };
  Kind kind = Kind::administrator;
  Availability availability = Availability::drained;
  std::string reason;
  UserId user{};
  Instant time;

  static void fields(auto& s, auto& f) { f(1, s.kind)(2, s.availability)(3, s.reason)(4, s.user)(5, s.time); }
};

// What an agent has found its machine to have.
struct FoundHardware {
  std::uint32_t cpus = 0;
  std::uint64_t memory_mib = 0;
  std::uint32_t gpus = 0;

  static void fields(auto& s, auto& f) { f(1, s.cpus)(2, s.memory_mib)(3, s.gpus); }
};

// `scontrol reboot`, from when it is asked for until the machine is back.
struct PlannedReboot {
  std::optional<Availability> next_state;  // if absent, the node stays as it was
  std::string reason;
  UserId user{};
  Instant asked;
  std::optional<Instant> issued;

  static void fields(auto& s, auto& f) {
    f(1, s.next_state)(2, s.reason)(3, s.user)(4, s.asked)(5, s.issued);
  }
};

enum class Power : std::uint8_t { on, going_off, off, coming_on };

// Which of the site's commands the controller runs for some nodes.
enum class ErrandKind : std::uint8_t { fence, power_off, power_on };

// What has happened to a node, as opposed to what the site declares of it.
struct NodeStatus {
  std::string name;
  Availability availability = Availability::up;  // these four sum up `marks`
  std::string reason;
  UserId reason_user{};
  Instant reason_time;
  std::string boot_id;               // the kernel's, as its agent last reported; empty if it never has
  std::optional<Instant> resume_at;  // it was drained for a fault, and is then tried again
  std::vector<NodeMark> marks;       // at most one of each kind, in that order

  std::optional<Instant> silent_since;  // never earlier than the controller's start
  std::vector<RunId> strays;            // runs that it still has, and that the cluster no longer counts there
  std::optional<FoundHardware> found;
  std::optional<PlannedReboot> reboot;

  Power power = Power::on;
  Instant power_since;
  bool off_wanted = false;  // these two: by an administrator, as soon as it can be
  bool on_wanted = false;

  std::optional<ErrandKind> errand;  // under way
  std::optional<Instant> fence_failed;
  std::string machine;                       // of the Hello that gave `boot_id`
  bool ignores_rules = false;                // its agent is of a release that knows none
  std::shared_ptr<const GuardRecord> guard;  // of a login node; null if it is empty

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.availability)(3, s.reason)(4, s.reason_user)(5, s.reason_time)(6, s.boot_id);
    f(7, s.resume_at)(8, s.marks)(9, s.silent_since)(10, s.strays)(11, s.found)(12, s.reboot)(13, s.power);
    f(14, s.power_since)(15, s.off_wanted)(16, s.on_wanted)(17, s.errand)(18, s.fence_failed);
    f(19, s.machine)(20, s.ignores_rules)(21, s.guard);
  }

  // Null if it has none of that kind.
  [[nodiscard]] const NodeMark* mark(NodeMark::Kind kind) const {
    for (const NodeMark& each : marks) {
      if (each.kind == kind) return &each;
    }
    return nullptr;
  }
};

}  // namespace allot
