// Measures this host's activity every few seconds, on a thread of its own.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "model/watch/activity.h"

namespace allot::agent {

class Meter {
 public:
  // `gpus_in_use` is called on the meter's thread. The GPUs are left alone unless it says so.
  explicit Meter(std::function<bool()> gpus_in_use);
  ~Meter();

  // For any thread, and never waits for a measurement. Null for the first half second, and if the kernel does
  // not tell.
  [[nodiscard]] std::shared_ptr<const HostActivity> latest() const;

 private:
  void measure_until_stopped();
  // False if it is to stop.
  [[nodiscard]] bool rest(Millis pause);

  std::function<bool()> gpus_in_use_;
  mutable std::mutex mutex_;
  std::condition_variable stopped_;
  bool stopping_ = false;
  std::shared_ptr<const HostActivity> latest_;
  std::thread thread_;
};

}  // namespace allot::agent
