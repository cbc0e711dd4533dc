// What the kernel reports of the machine that this process runs on. It informs users, and decides nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/time.h"

namespace allot {

struct HostActivity;  // model/watch/activity.h

struct HostVitals {
  std::string architecture;  // "x86_64"
  std::string system;        // the kernel's name, release and version
  Instant booted;
  std::uint64_t load_hundredths = 0;  // over five minutes, as Slurm reports it
  std::uint64_t free_memory_mib = 0;
  std::shared_ptr<const HostActivity> activity;  // null until its agent has measured it

  static void fields(auto& s, auto& f) {
    f(1, s.architecture)(2, s.system)(3, s.booted)(4, s.load_hundredths)(5, s.free_memory_mib);
    f(6, s.activity);
  }
};

// Never blocks. Absent if a sandbox denies the calls.
[[nodiscard]] std::optional<HostVitals> read_host_vitals();

}  // namespace allot
