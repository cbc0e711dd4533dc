// How busy this host's GPUs are, without ever waiting for their driver.
//
// NVML is open only for the moment of a reading, since no GPU can be reset, and no driver unloaded, while it
// is.
#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <optional>

namespace allot::agent {

struct GpuUse {
  std::uint32_t gpus = 0;  // those that can tell
  std::uint32_t permille = 0;
};

// For one thread.
class GpuProbe {
 public:
  // The last reading, if it is recent. Begins the next if that is due.
  [[nodiscard]] std::optional<GpuUse> latest();

 private:
  using Clock = std::chrono::steady_clock;
  struct Reading {
    std::optional<GpuUse> use;
    Clock::time_point time;
    Clock::duration took{0};
  };

  [[nodiscard]] static Reading read();

  std::optional<Reading> last_;
  std::future<Reading> next_;  // from a thread that is abandoned if the driver is stuck
};

}  // namespace allot::agent
