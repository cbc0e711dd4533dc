#include "supervisor/gpu/tally.h"

#include <algorithm>
#include <utility>

namespace allot::supervisor {
namespace {

// A driver that has stopped answering tells nothing of the time since.
constexpr Millis kLongestStretch{5000};

}  // namespace

void GpuTally::see(std::span<const GpuReading> readings, Millis now) {
  std::optional<std::uint64_t> percent;
  latest_bytes_.reset();
  for (const GpuReading& reading : readings) {
    if (!gpus_.contains(reading.gpu)) continue;
    if (reading.busy_percent) percent = percent.value_or(0) + *reading.busy_percent;
    if (reading.memory_bytes) latest_bytes_ = latest_bytes_.value_or(0) + *reading.memory_bytes;
  }
  percent_ = percent.value_or(0);
  if (percent) percent_millis_ = percent_millis_.value_or(0) + uncounted(now);
  counted_until_ = now;
  recent_bytes_ = std::max(recent_bytes_, latest_bytes_);
  peak_bytes_ = std::max(peak_bytes_, latest_bytes_);
}

std::uint64_t GpuTally::uncounted(Millis now) const {
  return percent_ * static_cast<std::uint64_t>(std::min(now - counted_until_, kLongestStretch).count());
}

Usage GpuTally::fill(Usage usage, Millis now) const {
  usage.gpu_busy.reset();
  if (percent_millis_) usage.gpu_busy = Millis{(*percent_millis_ + uncounted(now)) / 100};
  usage.peak_gpu_memory_bytes = peak_bytes_;
  return usage;
}

std::optional<std::uint64_t> GpuTally::take_recent_memory() {
  return std::exchange(recent_bytes_, latest_bytes_);
}

}  // namespace allot::supervisor
