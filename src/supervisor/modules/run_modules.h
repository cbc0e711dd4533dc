// Gives a run the module tree of this node, and finds out which modules it loads.
#pragma once

#include "supervisor/launch/plan.h"
#include "supervisor/track/tracker.h"

namespace allot::supervisor {

class RunModules {
 public:
  explicit RunModules(const host::Assignment& /*assignment*/) {}

  void begin(const host::RunFolder& /*folder*/) {}
  void begin_step(Plan& /*plan*/) {}
  // At each reading of a step's memory.
  void look_at(Tracker& /*tracker*/, StepId /*step*/) {}
  // Once no process is left. It leaves no file of its own in the run's folder.
  [[nodiscard]] std::vector<std::string> finish() { return {}; }
};

}  // namespace allot::supervisor
