#include "agent/activity/gpu_probe.h"

#include <thread>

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
  if (next_.valid() && next_.wait_for(Seconds{0}) == std::future_status::ready) last_ = next_.get();
  const auto now = Clock::now();
  const auto due = last_ ? last_->time + last_->took * kRestPerWork : now;
  if (!next_.valid() && now >= due) {
    std::packaged_task<Reading()> reading{read};
    try {
      auto result = reading.get_future();
      std::thread{std::move(reading)}.detach();
      next_ = std::move(result);
    } catch (const std::system_error&) {
      return std::nullopt;  // a job has used up the host's threads, which must not end its agent
    }
  }
  return last_ && now < due + kShelfLife ? last_->use : std::nullopt;
}

}  // namespace allot::agent
