// What the controller tells a node, and what the node reports. Either side may repeat anything but a signal.
//
//   node                                   controller
//   Hello, on every connection      --->
//                                   <---   Brief; and Launch, Control and GrantStep again for each run that
//                                          it should have
//                                   <---   Launch, then any of Control, GrantStep, Signal
//   StepEnded for each step         --->
//   RunEnded, after its StepEndeds  --->
//                                   <---   Forget, once that is on disk
//                                   <---   Appraise, if a mail is due
//   Appraised                       --->
//
// A node keeps a run, and repeats its StepEndeds and RunEnded after each Hello, until it is told to forget.
// It repeats its Health and its Breach too, and each Offended that the Brief does not know of.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/job/change.h"
#include "model/job/step.h"
#include "model/site/upkeep.h"

namespace allot {

struct NodeRules;
struct Offence;

enum class StopReason : std::uint8_t {
  cancelled,
  time_limit,
  requeued,
  node_failure,
  lead_ended,  // the script, or the command that held the allocation, is done
  preempted,
};

namespace order {

// The state that a run should be in. A later Control replaces an earlier one, but a stop is never undone.
struct Control {
  std::optional<Instant> due;  // the node enforces this by itself, and sends the job's Warning before it
  bool suspended = false;
  std::optional<StopReason> stop;
  bool kill_at_once = false;
  // The grace time of a preemption has begun, and ends then. The node signals the run once, and stops it on
  // time.
  std::optional<Instant> grace_until;

  static void fields(auto& s, auto& f) {
    f(1, s.due)(2, s.suspended)(3, s.stop)(4, s.kill_at_once)(5, s.grace_until);
  }
};

// Starts the run on this node, unless the node already has it. The placement's first node runs the script,
// or waits for the command that holds the allocation. The others wait for steps until they are stopped.
struct Launch {
  Job job;
  Control control;  // a launch that is already stopped starts nothing, and ends at once
  std::string cluster;
  Seconds kill_wait{0};
  std::shared_ptr<const Payload> payload;  // for a script's node; the controller fills it in
  std::vector<std::string> variables;      // the site's
  std::vector<std::string> gpu_devices;    // of all this node's GPUs, by index; empty if they are not known
  NodeUpkeep upkeep;

  static void fields(auto& s, auto& f) {
    f(1, s.job)(2, s.control)(3, s.cluster)(4, s.kill_wait)(5, s.payload)(6, s.variables)(7, s.gpu_devices);
    f(8, s.upkeep);
  }
};

// Lets srun start this step's tasks. If srun does not come, the step ends as cancelled.
struct GrantStep {
  Step step;

  static void fields(auto& s, auto& f) { f(1, s.step); }
};

struct Forget {};

// Asks for the part of a mail that comes from the job's logs, which only its owner may read. The run may have
// been forgotten. It is not repeated.
struct Appraise {
  Identity owner;
  std::string job;  // as `allot doctor` takes it

  static void fields(auto& s, auto& f) { f(1, s.owner)(2, s.job); }
};

// The rest name no run.

// The node is to say Hello: the site has gained it, or its agent has connected anew.
struct Enlist {};

// Answers each Hello, and comes again when the site's upkeep or its hosts' rules may have changed.
struct Brief {
  NodeUpkeep upkeep;
  std::shared_ptr<const NodeRules> rules;  // null if none holds there

  static void fields(auto& s, auto& f) { f(1, s.upkeep)(2, s.rules); }
};

// Runs the reboot command of the last Brief, unless the machine has restarted since it had that id.
struct Reboot {
  std::string boot_id;

  static void fields(auto& s, auto& f) { f(1, s.boot_id); }
};

}  // namespace order

struct Order {
  std::string node;
  RunId run;
  std::variant<order::Launch, order::Control, order::GrantStep, change::Signal, order::Forget, order::Enlist,
               order::Brief, order::Reboot, order::Appraise>
      body;

  static void fields(auto& s, auto& f) { f(1, s.node)(2, s.run)(3, s.body); }
};

// Why processes ended, as their node saw it.
enum class Ending : std::uint8_t {
  exited,         // by themselves, well or badly
  stopped,        // by a Control, a cancelled step, or the loss of srun or salloc
  time_limit,     // their own: a step that dies at its job's limit was `stopped`
  out_of_memory,  // the limit killed at least one of them
  launch_failed,  // for a reason of the job's own, such as a missing folder
  lost,           // the supervisor vanished
  node_fault,     // the node could not start it, and nothing of it has run there
  rebooted,       // the machine restarted
};

namespace report {

struct Hello {
  std::string boot_id;
  std::vector<RunId> runs;       // all that it has, ended or not
  std::optional<Node> hardware;  // as found there, with no name; absent on a cluster of one machine
  std::string machine;           // the network address that it came from, as the controller saw; else empty
  bool ignores_rules = false;    // set by the controller, for an agent of a release that knows none

  static void fields(auto& s, auto& f) {
    f(1, s.boot_id)(2, s.runs)(3, s.hardware)(4, s.machine)(5, s.ignores_rules);
  }
};

struct StepEnded {
  RunId run;
  StepId step{};
  Instant time;
  Ending ending = Ending::exited;
  ExitStatus exit;  // the worst of its tasks here
  Usage usage;

  static void fields(auto& s, auto& f) {
    f(1, s.run)(2, s.step)(3, s.time)(4, s.ending)(5, s.exit)(6, s.usage);
  }
};

// No process of the run is left on the node.
struct RunEnded {
  RunId run;
  Instant time;
  Ending ending = Ending::exited;
  ExitStatus exit;      // of the script, or as the holder of the allocation gave it
  std::string failure;  // for `launch_failed` and those after it: what happened, in a sentence
  Usage usage;          // of all its steps here
  std::vector<Sample> samples;
  // If not empty, the node is to be drained with this reason until an administrator has seen to it. A failed
  // prolog comes with `node_fault`.
  std::string drain_reason;
  std::vector<std::string> modules;  // that it loaded here

  static void fields(auto& s, auto& f) {
    f(1, s.run)(2, s.time)(3, s.ending)(4, s.exit)(5, s.failure)(6, s.usage)(7, s.samples);
    f(8, s.drain_reason)(9, s.modules);
  }
};

// Processes of the run have outlived SIGKILL for too long. Its RunEnded comes if they ever go.
struct Unkillable {
  RunId run;
  std::string processes;  // a few, as in "4711 (a.out)"

  static void fields(auto& s, auto& f) { f(1, s.run)(2, s.processes); }
};

// What the site's health check last said. Sent when that changes, and after each Brief once it is known.
struct Health {
  std::optional<std::string> complaint;

  static void fields(auto& s, auto& f) { f(1, s.complaint); }
};

// The hosts' rules that the node cannot keep now. Sent when that changes, and after each Brief that has
// rules.
struct Breach {
  std::optional<std::string> reason;

  static void fields(auto& s, auto& f) { f(1, s.reason); }
};

// From the guard of a login node.
struct Offended {
  std::shared_ptr<const Offence> offence;

  [[nodiscard]] bool valid() const { return offence != nullptr; }
  static void fields(auto& s, auto& f) { f(1, s.offence); }
};

struct Appraised {
  RunId run;
  std::string text;  // empty if it could not be made

  static void fields(auto& s, auto& f) { f(1, s.run)(2, s.text); }
};

// Not from the node, but from the controller's end of its link: it has been lost, until the next Hello.
struct Silent {};

}  // namespace report

struct Report {
  std::string node;
  std::variant<report::Hello, report::StepEnded, report::RunEnded, report::Unkillable, report::Health,
               report::Silent, report::Appraised, report::Breach, report::Offended>
      body;

  static void fields(auto& s, auto& f) { f(1, s.node)(2, s.body); }
};

}  // namespace allot
