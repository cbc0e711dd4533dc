#include "agent/activity/meter.h"

#include <csignal>

#include "agent/activity/counters.h"
#include "agent/activity/gpu_probe.h"

namespace allot::agent {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Millis kFirstPause{500};
constexpr Seconds kPause{5};

}  // namespace

Meter::Meter(std::function<bool()> gpus_in_use)
    : gpus_in_use_(std::move(gpus_in_use)), thread_([this] { measure_until_stopped(); }) {}

Meter::~Meter() {
  {
    const std::lock_guard lock{mutex_};
    stopping_ = true;
  }
  stopped_.notify_one();
  thread_.join();
}

std::shared_ptr<const HostActivity> Meter::latest() const {
  const std::lock_guard lock{mutex_};
  return latest_;
}

bool Meter::rest(Millis pause) {
  std::unique_lock lock{mutex_};
  return !stopped_.wait_for(lock, pause, [this] { return stopping_; });
}

void Meter::measure_until_stopped() {
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
  GpuProbe gpus;
  auto before = read_counters();
  auto then = Clock::now();
  for (Millis pause = kFirstPause; rest(pause); pause = kPause) {
    auto after = read_counters();
    const auto now = Clock::now();
    std::shared_ptr<HostActivity> activity;
    if (before && after) {
      activity = std::make_shared<HostActivity>(
          activity_between(*before, *after, std::chrono::round<Millis>(now - then)));
      activity->time = wall_clock();
      if (const auto use = gpus_in_use_() ? gpus.latest() : std::nullopt) {
        activity->gpu_permille = use->permille;
        activity->gpus = use->gpus;
      }
    }
    before = std::move(after);
    then = now;
    const std::lock_guard lock{mutex_};
    latest_ = std::move(activity);
  }
}

}  // namespace allot::agent
