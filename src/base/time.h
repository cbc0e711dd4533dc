// Instants and durations. An absent time limit means "unlimited", and an absent instant "not yet".
#pragma once

#include <chrono>

namespace allot {

using Millis = std::chrono::milliseconds;
using Seconds = std::chrono::seconds;
using Minutes = std::chrono::minutes;
using Instant = std::chrono::sys_time<Millis>;

// From `start` up to, but not including, `end`.
struct Window {
  Instant start;
  Instant end;

  static void fields(auto& s, auto& f) { f(1, s.start)(2, s.end); }
};

// The wall clock. The core never calls this; it is handed the time.
[[nodiscard]] inline Instant wall_clock() {
  return std::chrono::floor<Millis>(std::chrono::system_clock::now());
}

[[nodiscard]] inline std::int64_t unix_seconds(Instant time) {
  return std::chrono::floor<Seconds>(time).time_since_epoch().count();
}

[[nodiscard]] constexpr double in_seconds(std::chrono::duration<double> span) { return span.count(); }

}  // namespace allot
