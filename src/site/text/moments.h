// Dates, and the hours of a week.
#pragma once

#include "base/calendar.h"
#include "site/findings.h"

namespace allot::site {

// Which moment a date with no time stands for.
enum class DayEdge : std::uint8_t { start, end };

// "2027-03-31", "2027-03-31 08:00" or "2027-03-31T08:00:00+02:00". One with no offset is by `calendar`, and
// is refused if its clocks skip that time or show it twice.
[[nodiscard]] Parsed<Instant> moment(std::string_view text, const Calendar& calendar, DayEdge edge);

// "Mon-Fri 08:00-20:00", "Sat, Sun", "daily 22:00-06:00".
[[nodiscard]] Parsed<WeeklyHours> weekly_hours(std::string_view text);

}  // namespace allot::site
