// Adds up the readings of some GPUs over the life of a step or a run. Pure: times are the run's age.
#pragma once

#include <span>

#include "base/index_set.h"
#include "model/job/usage.h"

namespace allot::supervisor {

struct GpuReading {
  std::uint32_t gpu = 0;  // the node's number for it
  std::optional<std::uint32_t> busy_percent;
  std::optional<std::uint64_t> memory_bytes;
};

class GpuTally {
 public:
  GpuTally(IndexSet gpus, Millis now) : gpus_(std::move(gpus)), counted_until_(now) {}

  // A reading stands for the time since the one before, but for no more than a few seconds.
  void see(std::span<const GpuReading> readings, Millis now);
  // `usage`, with the GPUs' figures replaced by these. They are absent until there has been a reading.
  [[nodiscard]] Usage fill(Usage usage, Millis now) const;
  // The most that was in use since the last call.
  [[nodiscard]] std::optional<std::uint64_t> take_recent_memory();

 private:
  [[nodiscard]] std::uint64_t uncounted(Millis now) const;

  IndexSet gpus_;
  Millis counted_until_;
  std::uint64_t percent_ = 0;  // of the latest reading, summed over the GPUs
  std::optional<std::uint64_t> percent_millis_;
  std::optional<std::uint64_t> latest_bytes_;
  std::optional<std::uint64_t> recent_bytes_;
  std::optional<std::uint64_t> peak_bytes_;
};

}  // namespace allot::supervisor
