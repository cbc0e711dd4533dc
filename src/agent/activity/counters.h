// The kernel's running totals for this host, and the activity that two readings of them show.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/watch/activity.h"

namespace allot::agent {

struct Counters {
  struct Traffic {
    std::uint64_t received_bytes = 0;
    std::uint64_t sent_bytes = 0;
  };

  std::uint32_t cpus = 0;
  std::uint64_t busy_ticks = 0;
  std::uint64_t idle_ticks = 0;
  std::uint64_t available_memory_mib = 0;
  // Only the real ones if there are any, since a bond, a VLAN or a bridge counts their bytes again. Else, as
  // in a container, all but the loopback.
  std::map<std::string, Traffic> interfaces;
};

// From /proc and /sys beneath `root`. Absent if a sandbox hides /proc/stat or /proc/meminfo.
[[nodiscard]] std::optional<Counters> read_counters(const std::string& root = "");

// Without its time and its GPUs. An interface that has come, gone or been reset in between adds nothing.
[[nodiscard]] HostActivity activity_between(const Counters& before, const Counters& after, Millis elapsed);

}  // namespace allot::agent
