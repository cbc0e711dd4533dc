// Hands a trace's jobs to a core, as their owners would have.
//
// They may use any account and partition, since a log does not say who was in which group. A name that the
// site lacks is left out. An owner who is refused takes the advice: another partition, QOS or account, or a
// lower time limit if the job really ends within that.
#pragma once

#include "core/core.h"
#include "sim/scenario.h"
#include "sim/trace.h"

namespace allot::sim {

// A core on which every node is up, and which knows the trace's users.
[[nodiscard]] std::unique_ptr<core::Core> set_up(const Scenario& scenario, const Trace& trace);

struct Submitted {
  JobId id{};
  bool was_changed = false;  // on advice
};

struct LeftOut {
  Skip skip = Skip::refused;
  std::optional<Rejection> why;
};

[[nodiscard]] Result<Submitted, LeftOut> submit(core::Core& core, const Scenario& scenario,
                                                const Trace& trace, const TraceJob& job);

}  // namespace allot::sim
