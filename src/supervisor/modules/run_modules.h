// Gives a run the module tree of this node, and finds out which modules it loads. Without the rule it does
// nothing.
#pragma once

#include "supervisor/launch/plan.h"
#include "supervisor/modules/record.h"
#include "supervisor/track/tracker.h"

namespace allot::supervisor {

class RunModules {
 public:
  // Refers to the assignment, which must outlive it.
  RunModules(host::EventLoop& loop, const host::Assignment& assignment)
      : loop_(loop), assignment_(assignment) {}

  void begin(const host::RunFolder& folder);
  void begin_step(Plan& plan);
  [[nodiscard]] std::vector<std::string> login_variables() const;
  // At each reading of a step's memory.
  void look_at(Tracker& tracker, StepId step);
  // Once no process is left.
  [[nodiscard]] std::vector<std::string> finish();

 private:
  host::EventLoop& loop_;
  const host::Assignment& assignment_;
  std::optional<ModulePlan> plan_;
  std::optional<ModuleRecord> record_;
  // For a job in which the site's profile or configuration has put Lmod's hook out of use.
  std::vector<std::string> seen_;
  host::Clock::time_point next_look_;
};

}  // namespace allot::supervisor
