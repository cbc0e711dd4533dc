// Turns readings into a step's peak memory and a run's series of samples. Pure.
#pragma once

#include <vector>

#include "host/cgroups/cgroup.h"
#include "model/job/usage.h"

namespace allot::supervisor {

// The kernel keeps no high-water mark that leaves out file cache, and readings miss what happens between
// them. So this takes the best of the readings and of two marks that it does keep, less the files in them.
class PeakMemory {
 public:
  void see(const host::MemoryReading& reading);

  // `used` is what wait() has told of the step's processes, with the peak of the largest.
  [[nodiscard]] std::uint64_t estimate(const Usage& used) const;

 private:
  host::MemoryReading most_;
};

// At most limits::kSamplesPerRun, evenly spread: when it is full, neighbours merge and the interval doubles.
class SampleSeries {
 public:
  void see_memory(std::uint64_t bytes);
  [[nodiscard]] bool wants_sample(Millis since_start) const;
  void add(Millis since_start, const Usage& totals,
           std::optional<std::uint64_t> gpu_memory_bytes = std::nullopt);
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }

 private:
  void halve();

  std::vector<Sample> samples_;
  Millis interval_{1000};
  std::uint64_t memory_bytes_ = 0;
};

}  // namespace allot::supervisor
