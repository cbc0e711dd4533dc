// How a site looks after its machines: the programs that it runs around jobs, on failure, and to save power.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.h"

namespace allot {

// A program's absolute path and its first arguments. No shell reads it. Empty if the site has none.
using SiteCommand = std::vector<std::string>;

// What each node's agent runs, with its own rights.
struct NodeUpkeep {
  SiteCommand prolog;  // before a job's first process there; failing drains the node, and requeues the job
  SiteCommand epilog;  // after its last; failing drains the node
  SiteCommand health_check;  // the node is drained for as long as this fails
  SiteCommand reboot;        // for `scontrol reboot`
  Seconds health_interval{300};
  Seconds command_timeout{300};  // a command that takes longer is killed, and has failed
  Seconds unkillable_after{60};  // a process that outlives SIGKILL for this long drains the node

  friend bool operator==(const NodeUpkeep&, const NodeUpkeep&) = default;
  static void fields(auto& s, auto& f) {
    f(1, s.prolog)(2, s.epilog)(3, s.health_check)(4, s.reboot)(5, s.health_interval)(6, s.command_timeout);
    f(7, s.unkillable_after);
  }
};

struct FailurePolicy {
  Seconds node_timeout{300};  // a node that is silent for this long goes down
  // The controller runs it with the name of one such node. Success means that the node is powered off.
  SiteCommand fence;
  // The most compute nodes that may be drained at once for failing jobs, though one always may. 0 for none.
  std::uint32_t suspect_percent = 5;

  static void fields(auto& s, auto& f) { f(1, s.node_timeout)(2, s.fence)(3, s.suspect_percent); }
};

// The controller runs `off` and `on` with a host list. Power is saved only if it has both.
struct PowerPolicy {
  SiteCommand off;
  SiteCommand on;
  Seconds idle_time{600};            // before a node is powered off
  Seconds off_time{30};              // from then until it can be powered on again
  Seconds boot_time{120};            // what the plan allows for
  Seconds boot_timeout{600};         // a node that takes longer, also to reboot, has failed
  std::vector<std::string> keep_on;  // nodes

  [[nodiscard]] bool saves_power() const { return !off.empty() && !on.empty(); }
  static void fields(auto& s, auto& f) {
    f(1, s.off)(2, s.on)(3, s.idle_time)(4, s.off_time)(5, s.boot_time)(6, s.boot_timeout)(7, s.keep_on);
  }
};

}  // namespace allot
