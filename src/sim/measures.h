// The figures of a replay. docs/admin/simulator.md defines them.
#pragma once

#include "sim/replay.h"

namespace allot::sim {

// Of some jobs. Percentiles are by nearest rank.
struct Waits {
  std::uint64_t jobs = 0;
  double mean_bounded_slowdown = 0;
  double mean_s = 0;
  double p99_s = 0;
  double max_s = 0;
};

// Jobs of `least` to `most` CPUs.
struct SizeClass {
  std::uint64_t least = 1;
  std::uint64_t most = 1;

  friend auto operator<=>(const SizeClass&, const SizeClass&) = default;
};

struct Measures {
  Waits overall;
  std::map<std::string, Waits> by_account;
  std::map<SizeClass, Waits> by_size;
  double utilisation = 0;
  std::uint64_t waited = 0;
  std::uint64_t forecasts = 0;  // fewer, if they were sampled
  // These are of the jobs that waited: two medians, and a share.
  double forecast_error_s = 0;
  double starts_now_error_s = 0;
  double within_range = 0;
};

[[nodiscard]] Measures measure(const Trace& trace, const Replay& replay, std::uint64_t processors);

// A point for each of some equal periods.
struct Course {
  std::vector<std::optional<double>> mean_wait_s;  // of the jobs that were submitted in it, if any were
  std::vector<std::optional<double>> use;          // from 0 to 1
};

// Requires: the window lasts at least a millisecond for each period.
[[nodiscard]] Course course_of(const Replay& replay, std::uint64_t processors, Window window,
                               std::size_t periods);

}  // namespace allot::sim
