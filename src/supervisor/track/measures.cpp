#include "supervisor/track/measures.h"

#include <algorithm>
#include <utility>

#include "model/limits.h"

namespace allot::supervisor {
namespace {

std::uint64_t less(std::uint64_t amount, std::uint64_t part) { return amount - std::min(amount, part); }

}  // namespace

void PeakMemory::see(const host::MemoryReading& reading) {
  most_ = {.own_bytes = std::max(most_.own_bytes, reading.own_bytes),
           .other_bytes = std::max(most_.other_bytes, reading.other_bytes),
           .mapped_bytes = std::max(most_.mapped_bytes, reading.mapped_bytes),
           .high_bytes = std::max(most_.high_bytes, reading.high_bytes)};
}

std::uint64_t PeakMemory::estimate(const Usage& used) const {
  // Cache that came and went between readings cannot be more than what was read and written.
  const auto of_cgroup = less(most_.high_bytes, most_.other_bytes + used.read_bytes + used.written_bytes);

  // A process that mostly maps files has probably mapped more since it was last seen.
  const std::uint64_t largest = used.peak_memory_bytes;
  auto of_process = most_.mapped_bytes > largest / 2 ? 0 : less(largest, most_.mapped_bytes);
  if (most_.high_bytes > 0) of_process = std::min(of_process, most_.high_bytes);
  return std::max({most_.own_bytes, of_cgroup, of_process});
}

void SampleSeries::see_memory(std::uint64_t bytes) { memory_bytes_ = std::max(memory_bytes_, bytes); }

bool SampleSeries::wants_sample(Millis since_start) const {
  return since_start / interval_ > (samples_.empty() ? 0 : samples_.back().since_start / interval_);
}

void SampleSeries::add(Millis since_start, const Usage& totals,
                       std::optional<std::uint64_t> gpu_memory_bytes) {
  if (samples_.size() == limits::kSamplesPerRun) halve();
  // A process that ends while the others are being read can be missed, but totals never fall.
  const Sample before = samples_.empty() ? Sample{} : samples_.back();
  samples_.push_back({.since_start = since_start,
                      .cpu = std::max(before.cpu, totals.user_cpu + totals.system_cpu),
                      .memory_bytes = std::exchange(memory_bytes_, 0),
                      .read_bytes = std::max(before.read_bytes, totals.read_bytes),
                      .written_bytes = std::max(before.written_bytes, totals.written_bytes),
                      .gpu_busy = std::max(before.gpu_busy, totals.gpu_busy),
                      .gpu_memory_bytes = gpu_memory_bytes});
}

void SampleSeries::halve() {
  static_assert(limits::kSamplesPerRun % 2 == 0);
  for (std::size_t pair = 0; pair < samples_.size() / 2; ++pair) {
    Sample later = samples_[2 * pair + 1];
    later.memory_bytes = std::max(later.memory_bytes, samples_[2 * pair].memory_bytes);
    later.gpu_memory_bytes = std::max(later.gpu_memory_bytes, samples_[2 * pair].gpu_memory_bytes);
    samples_[pair] = later;
  }
  samples_.resize(samples_.size() / 2);
  interval_ *= 2;
}

}  // namespace allot::supervisor
