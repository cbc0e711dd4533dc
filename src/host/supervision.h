// What passes between an agent and the supervisor of one run.
//
//   agent                                          supervisor
//   writes Launched to the run's journal
//   spawns it, with an Assignment        --->      writes Started before it does anything else
//   Control, GrantStep, Signal, Adopt    --->
//                                        <---      StepEnded ... RunEnded, each written to the journal first
//
// The supervisor listens, so that a restarted agent can connect. It then repeats its reports.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "host/cgroup.h"
#include "model/orders.h"

namespace allot::host {

// A supervisor's one argument is its run's folder, and it inherits these two descriptors.
inline constexpr int kAssignmentFd = 3;  // a file with one frame
inline constexpr int kListenerFd = 4;

// Without cgroups, each process of a run has this variable, set to "FOLDER/STEP". It identifies an orphan.
inline constexpr const char* kMarkVariable = "ALLOT_STEP_MARK";

struct Assignment {
  order::Launch launch;
  std::string node;
  std::string socket;  // ALLOT_SOCKET
  std::string commands_dir;
  CgroupPlace cgroup;                  // the run's, not yet made
  std::vector<std::uint32_t> os_cpus;  // the kernel's number for each CPU of the node; empty for no binding

  static void fields(auto& s, auto& f) {
    f(1, s.launch)(2, s.node)(3, s.socket)(4, s.commands_dir)(5, s.cgroup)(6, s.os_cpus);
  }
};

// Comes with a command's connection, whose caller the agent has checked.
struct Adopt {};

using Instruction = std::variant<order::Control, order::GrantStep, change::Signal, Adopt>;

struct Launched {
  UserId owner{};
  CgroupPlace cgroup;

  static void fields(auto& s, auto& f) { f(1, s.owner)(2, s.cgroup); }
};

struct Started {};

using Record = std::variant<Launched, Started, report::StepEnded, report::RunEnded>;

// A run on one of this host's nodes.
struct RunKey {
  std::string node;
  RunId run;

  friend auto operator<=>(const RunKey&, const RunKey&) = default;
};

}  // namespace allot::host
