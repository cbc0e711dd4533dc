// What a host has been doing over the last few seconds.
#pragma once

#include <cstdint>
#include <optional>

#include "base/os/host_vitals.h"

namespace allot {

struct HostActivity {
  Instant time;
  std::uint32_t cpu_permille = 0;          // of all its CPUs
  std::uint64_t available_memory_mib = 0;  // free, or cache that can be given up
  std::uint64_t received_bytes_per_s = 0;
  std::uint64_t sent_bytes_per_s = 0;
  std::optional<std::uint32_t> gpu_permille;  // of all its GPUs; measured only while a job holds one
  std::uint32_t cpus = 0;                     // that the machine has, whatever the site declares
  std::uint32_t gpus = 0;                     // that were measured

  static void fields(auto& s, auto& f) {
    f(1, s.time)(2, s.cpu_permille)(3, s.available_memory_mib)(4, s.received_bytes_per_s);
    f(5, s.sent_bytes_per_s)(6, s.gpu_permille)(7, s.cpus)(8, s.gpus);
  }
};

// What another host has reported, within what any machine could, so that sums over a cluster cannot overflow.
// Its time becomes `received`, since that host's clock may be wrong.
[[nodiscard]] HostVitals within_reason(HostVitals vitals, Instant received);

}  // namespace allot
