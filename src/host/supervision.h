// What passes between an agent and the supervisor of one run.
//
//   agent                                          supervisor
//   writes Launched to the run's journal
//   has it forked, with an Assignment    --->      writes Started before it does anything else
//   Control, GrantStep, Signal, Adopt,   --->
//   AdmitLogins
//                                        <---      StepEnded, Unkillable ... RunEnded, each journalled first
//
// The supervisor listens, so that a restarted agent can connect. It then repeats its reports. That agent may
// be of another release, so each side passes over a message or a record that it does not know.
//
// Supervisors are forked from a nursery, which is the same program, started once by each agent. Its argument
// is "SPOOL/" and kFolderNameRoom spaces, and it inherits a packet socket as kNurseryFd. A request is the
// name of the run's folder, a NUL and its owner's uid, with two descriptors: a file that holds the Assignment
// as one frame, and the listening socket. The answer is an int: 0, or why it could not fork.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "host/cgroups/cgroup.h"
#include "host/process/chore.h"
#include "model/orders.h"

namespace allot::host {

inline constexpr int kNurseryFd = 3;
inline constexpr std::size_t kFolderNameRoom = 96;

// Without cgroups, each process of a run has this variable, set to "FOLDER/STEP". It identifies an orphan.
inline constexpr const char* kMarkVariable = "ALLOT_STEP_MARK";

struct Assignment {
  order::Launch launch;
  std::string node;
  std::string socket;  // ALLOT_SOCKET
  std::string commands_dir;
  CgroupPlace cgroup;                  // the run's, not yet made
  std::vector<std::uint32_t> os_cpus;  // the kernel's number for each CPU of the node; empty for no binding
  std::shared_ptr<const NodeRules> rules;  // as they stood at the launch; null if there were none
  std::string tmp_folder;                  // as in Launched; the supervisor makes it

  static void fields(auto& s, auto& f) {
    f(1, s.launch)(2, s.node)(3, s.socket)(4, s.commands_dir)(5, s.cgroup)(6, s.os_cpus)(7, s.rules);
    f(8, s.tmp_folder);
  }
};

// Comes with a command's connection, whose caller the agent has checked.
struct Adopt {
  std::optional<std::uint64_t> tether;  // the connection is a leg of this one: see tether.h

  static void fields(auto& s, auto& f) { f(1, s.tether); }
};

// From now on ssh sessions may join the run: see logins.h. It may come again.
struct AdmitLogins {};

using Instruction = std::variant<order::Control, order::GrantStep, change::Signal, Adopt, AdmitLogins>;

struct Launched {
  UserId owner{};
  CgroupPlace cgroup;
  std::string boot_id;
  Seconds unkillable_after = NodeUpkeep{}.unkillable_after;
  std::string tmp_folder;  // behind its private /tmp, to be removed when it ends; empty if it has none

  static void fields(auto& s, auto& f) {
    f(1, s.owner)(2, s.cgroup)(3, s.boot_id)(4, s.unkillable_after)(5, s.tmp_folder);
  }
};

// Raise it when a supervisor learns an Instruction, so that an agent can tell which ones will obey it.
inline constexpr std::uint32_t kSupervisionVersion = 3;

struct Started {
  std::uint32_t version = kSupervisionVersion;
  std::optional<Chore> epilog;  // for the agent to run, if the supervisor vanishes

  static void fields(auto& s, auto& f) { f(1, s.version)(2, s.epilog); }
};

using Record = std::variant<Launched, Started, report::StepEnded, report::RunEnded, report::Unkillable>;

// A run on one of this host's nodes.
struct RunKey {
  std::string node;
  RunId run;

  friend auto operator<=>(const RunKey&, const RunKey&) = default;
};

}  // namespace allot::host
