// What a host has been doing over the last few seconds.
#pragma once

#include <cstdint>
#include <optional>

#include "base/time.h"

namespace allot {

struct HostActivity {
  Instant time;
  std::uint32_t cpu_permille = 0;          // of all its CPUs
  std::uint64_t available_memory_mib = 0;  // free, or cache that can be given up
  std::uint64_t received_bytes_per_s = 0;
  std::uint64_t sent_bytes_per_s = 0;
  std::optional<std::uint32_t> gpu_permille;  // of all its GPUs

  static void fields(auto& s, auto& f) {
    f(1, s.time)(2, s.cpu_permille)(3, s.available_memory_mib)(4, s.received_bytes_per_s);
    f(5, s.sent_bytes_per_s)(6, s.gpu_permille);
  }
};

}  // namespace allot
