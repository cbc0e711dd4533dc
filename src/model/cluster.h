// The nodes of a cluster, and their state.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/time.h"

namespace allot {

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

// What has happened to a node, as opposed to what the site declares of it.
struct NodeStatus {
  std::string name;
  Availability availability = Availability::up;
  std::string reason;  // these three say why it is not up
  UserId reason_user{};
  Instant reason_time;
  std::string boot_id;               // the kernel's, as its agent last reported
  std::optional<Instant> resume_at;  // it was drained for a fault, and is then tried again

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.availability)(3, s.reason)(4, s.reason_user)(5, s.reason_time)(6, s.boot_id);
    f(7, s.resume_at);
  }
};

}  // namespace allot
