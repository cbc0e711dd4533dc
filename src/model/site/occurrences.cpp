#include "model/site/occurrences.h"

#include <algorithm>

namespace allot {
namespace {

using std::chrono::days;

std::optional<Window> next_hours(const WeeklyHours& hours, const Calendar& calendar, Instant time) {
  const auto today = std::chrono::floor<days>(calendar.local(time));
  // Yesterday's may last into today, and a clock change may leave nothing of one week's.
  for (auto day = today - days{1}; day <= today + days{14}; day += days{1}) {
    if ((hours.days >> (std::chrono::weekday{day}.iso_encoding() - 1) & 1U) == 0) continue;
    const auto last_day = hours.until <= hours.from ? day + days{1} : day;
    const Window window{calendar.instant(day + hours.from), calendar.instant(last_day + hours.until)};
    if (window.end > time && window.start < window.end) return window;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Window> next_occurrence(const Reservation& reservation, const Calendar& calendar,
                                      Instant time) {
  Window window{reservation.start, reservation.end.value_or(Instant::max())};
  if (window.end <= time) return std::nullopt;
  if (reservation.weekly) {
    const auto hours = next_hours(*reservation.weekly, calendar, std::max(time, window.start));
    if (!hours) return std::nullopt;
    window = {std::max(window.start, hours->start), std::min(window.end, hours->end)};
  }
  return window.start < window.end ? std::optional{window} : std::nullopt;
}

bool ever_coincide(const Reservation& a, const Reservation& b, const Calendar& calendar, Instant time) {
  // Enough for two sets of daily hours to go through a fortnight.
  constexpr int kMostSteps = 32;
  for (int step = 0; step < kMostSteps; ++step) {
    const auto first = next_occurrence(a, calendar, time);
    const auto second = next_occurrence(b, calendar, time);
    if (!first || !second) return false;
    time = std::max(first->start, second->start);
    if (time < std::min(first->end, second->end)) return true;
  }
  return false;
}

}  // namespace allot
