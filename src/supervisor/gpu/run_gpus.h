// A run's GPUs on this node: keeping it from the others, dealing its own out to tasks, and what they use.
#pragma once

#include "host/io/event_loop.h"
#include "jobenv/gpus.h"
#include "supervisor/gpu/tally.h"
#include "supervisor/launch/plan.h"
#include "supervisor/track/tracker.h"

namespace allot::supervisor {

class RunGpus {
 public:
  // `sampler` is from start_gpu_sampler().
  RunGpus(host::EventLoop& loop, const host::Assignment& assignment, Fd sampler);

  // Before the first step. A failure is logged, and the run goes on with its variables alone.
  void fence_off_others(Tracker& tracker);

  // Tells each task which GPUs it has, and begins to measure the step. Does nothing on a node without GPUs.
  void begin_step(Plan& plan, const IndexSet& granted);
  // For a process that is to see all of the run's.
  [[nodiscard]] jobenv::Environment variables() const;
  void end_step(StepId step) { steps_.erase(step); }

  // `usage` with the figures of the GPUs. Steps may share GPUs, so the run's are not the sum of theirs.
  [[nodiscard]] Usage of_step(StepId step, const Usage& usage) const;
  [[nodiscard]] Usage of_run(const Usage& usage) const { return run_.fill(usage, age()); }
  [[nodiscard]] std::optional<std::uint64_t> take_recent_memory() { return run_.take_recent_memory(); }

 private:
  struct StepGpus {
    std::vector<std::uint32_t> dealt;  // once for each task that was given it
    GpuTally tally;
  };

  [[nodiscard]] IndexSet least_dealt(const IndexSet& among, std::uint32_t count,
                                     const std::vector<std::uint32_t>& just_dealt) const;
  void hear_sampler();
  [[nodiscard]] Millis age() const { return std::chrono::floor<Millis>(host::Clock::now() - began_); }

  const host::Assignment& assignment_;
  IndexSet own_;
  jobenv::GpuView view_;
  host::Clock::time_point began_ = host::Clock::now();
  GpuTally run_;
  std::map<StepId, StepGpus> steps_;
  Fd sampler_;
  std::optional<host::Watch> sampler_watch_;
};

}  // namespace allot::supervisor
