// Runs a trace through the controller's own core, on a virtual clock.
//
// Within one second, jobs end, then jobs arrive, and then the core decides. It learns of a job's run time
// only when that ends.
#pragma once

#include <atomic>

#include "model/job/rejection.h"
#include "sim/scenario.h"
#include "sim/trace.h"

namespace allot::sim {

// What became of a job that ran.
struct Fate {
  const TraceJob* job = nullptr;
  Instant start;  // of its last run, if it was preempted
  Instant end;
  // As it was submitted. All three are that very moment if the core had no forecast for it.
  Instant forecast;
  Window range;
  double forecast_weight =
      0;  // how many jobs it stands for, if forecasts were sampled; 0 if it was not asked for

  [[nodiscard]] Millis wait() const { return start - job->submitted; }
};

struct Replay {
  std::vector<Fate> fates;              // in order of submission
  Skipped skipped;                      // with those that the trace skipped
  std::map<Cause, Rejection> refusals;  // by a site, the first of each cause
  std::uint64_t changed_on_advice = 0;
  std::uint64_t preemptions = 0;
};

// The result refers to the trace. Adds one to `progress` for each job submitted.
[[nodiscard]] Replay replay(const Trace& trace, const Scenario& scenario,
                            std::atomic<std::uint64_t>& progress);

}  // namespace allot::sim
