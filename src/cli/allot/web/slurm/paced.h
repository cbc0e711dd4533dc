// Something that is read from Slurm no more often than is fair. Any thread may use it, and waits for a
// reading that is under way.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>

#include "base/result.h"
#include "base/time.h"

namespace allot::cli::dashboard {

template <class T>
class Paced {
 public:
  using Shared = Result<std::shared_ptr<const T>>;

  explicit Paced(Seconds life) : life_(life) {}

  // `read` gives a Result<T>. A slow Slurm is asked less often, so that it is left alone 19 parts in 20.
  template <class Read>
  [[nodiscard]] Shared get(const Read& read) {
    const std::lock_guard lock{mutex_};
    const Clock::time_point began = Clock::now();
    if (kept_ && began < due_) return *kept_;
    kept_ = read().map([](T value) { return std::make_shared<const T>(std::move(value)); });
    read_at_ = Clock::now();
    due_ =
        read_at_ + (*kept_ ? std::max<Clock::duration>(life_, (read_at_ - began) * kRest) : kLifeOfFailure);
    return *kept_;
  }

  // From its reading, and for this one only.
  void keep_for(Seconds life) {
    const std::lock_guard lock{mutex_};
    due_ = std::max(due_, read_at_ + life);
  }

  void forget() {
    const std::lock_guard lock{mutex_};
    kept_.reset();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int kRest = 19;
  static constexpr Seconds kLifeOfFailure{10};

  Seconds life_;
  std::mutex mutex_;
  std::optional<Shared> kept_;
  Clock::time_point read_at_;
  Clock::time_point due_;
};

}  // namespace allot::cli::dashboard
