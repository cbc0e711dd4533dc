#include "agent/activity/gpu_probe.h"

#include "base/os/aside.h"
#include "base/time.h"
#include "host/nvml.h"

namespace allot::agent {
namespace {

// Without persistence mode, opening an unused GPU takes the driver seconds.
constexpr int kRestPerWork = 20;
constexpr Seconds kShelfLife{15};

std::optional<GpuUse> ask_driver() {
  host::Nvml nvml;
  std::uint32_t sum = 0;
  std::uint32_t count = 0;
  for (const host::NvidiaGpu& gpu : nvml.open().value_or(std::vector<host::NvidiaGpu>{})) {
    const auto percent = nvml.busy_percent(gpu);
    if (!percent) continue;
    sum += *percent * 10;
    ++count;
  }
  return count == 0 ? std::nullopt : std::optional{GpuUse{count, sum / count}};
}

}  // namespace

GpuProbe::Reading GpuProbe::read() {
  const auto begun = Clock::now();
  const auto use = ask_driver();
  const auto ended = Clock::now();
  return {use, ended, ended - begun};
}

std::optional<GpuUse> GpuProbe::latest() {
  if (comes_within(next_, Millis{0})) last_ = next_.get();
  const auto now = Clock::now();
  const auto due = last_ ? last_->time + last_->took * kRestPerWork : now;
  if (!next_.valid() && now >= due) {
    next_ = run_aside(read);
    if (!next_.valid()) return std::nullopt;
  }
  return last_ && now < due + kShelfLife ? last_->use : std::nullopt;
}

}  // namespace allot::agent
