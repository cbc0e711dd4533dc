#include "site/text/moments.h"

#include <array>

#include "base/text/strings.h"
#include "site/text/amounts.h"

namespace allot::site {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using std::chrono::local_days;

constexpr std::size_t kNone = std::string_view::npos;

// H:MM or H:MM:SS, up to 24:00.
std::optional<Seconds> time_of_day(std::string_view text) {
  const auto [hours_text, rest] = cut(trim(text), ':');
  const auto [minutes_text, seconds_text] = cut(rest.value_or(""), ':');
  const auto hours = parse_u32(hours_text);
  const auto minutes = parse_u32(minutes_text);
  const auto seconds = parse_u32(seconds_text.value_or("0"));
  if (!hours || !minutes || !seconds || minutes_text.size() != 2 || *minutes > 59 || *seconds > 59) return {};
  const Seconds time = std::chrono::hours{*hours} + Minutes{*minutes} + Seconds{*seconds};
  return time <= 24h ? std::optional{time} : std::nullopt;
}

std::optional<local_days> date(std::string_view text) {
  const auto parts = split(text, '-');
  if (parts.size() != 3 || parts[0].size() != 4 || text.starts_with('-')) return {};
  const auto year = parse_u32(parts[0]);
  const auto month = parse_u32(parts[1]);
  const auto day = parse_u32(parts[2]);
  if (!year || !month || !day || *year < 1970 || *month > 12 || *day > 31) return {};
  const auto whole =
      std::chrono::year{static_cast<int>(*year)} / std::chrono::month{*month} / std::chrono::day{*day};
  return whole.ok() ? std::optional{local_days{whole}} : std::nullopt;
}

std::optional<Seconds> offset_from_utc(std::string_view text) {
  if (text == "z" || text == "utc") return 0s;
  if (!text.starts_with('+') && !text.starts_with('-')) return {};
  const auto size = time_of_day(text.substr(1));
  return size && text.starts_with('-') ? -*size : size;
}

Parsed<Instant> by_the_clocks(LocalTime time, const Calendar& calendar, std::string_view text) {
  const Instant instant = calendar.instant(time);
  if (calendar.local(instant) != time)
    return mistake("the site's clocks skip " + in_quotes(text), "choose a time before or after the change");
  if (calendar.local(instant + 1h) == time || calendar.local(instant + 30min) == time) {
    return mistake("the site's clocks show " + in_quotes(text) + " twice",
                   "add the offset from UTC, as in 2027-10-31T02:30:00+02:00");
  }
  return instant;
}

// Monday is 0.
std::optional<unsigned> weekday(std::string_view text) {
  constexpr std::array<std::string_view, 7> kNames{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};
  text = trim(text);
  for (unsigned day = 0; day < kNames.size(); ++day) {
    if (text.size() >= 2 && kNames[day].starts_with(text)) return day;
  }
  return std::nullopt;
}

// 0 if the text names none.
unsigned day_bits(std::string_view text) {
  if (text == "daily") return 0b1111111;
  if (text == "weekdays") return 0b0011111;
  if (text == "weekends") return 0b1100000;
  const auto [first_name, last_name] = cut(text, '-');
  const auto first = weekday(first_name);
  const auto last = weekday(last_name.value_or(first_name));
  if (!first || !last) return 0;
  unsigned bits = 1U << *last;
  for (unsigned day = *first; day != *last; day = (day + 1) % 7) bits |= 1U << day;
  return bits;
}

}  // namespace

Parsed<Instant> moment(std::string_view text, const Calendar& calendar, DayEdge edge) {
  const std::string words = plain(text);
  const std::string_view whole = words;
  const std::size_t gap = whole.find_first_of(" t");
  const auto day = date(whole.substr(0, gap));
  if (!day) {
    return mistake(in_quotes(text) + " is not a date from 1970 on that reads only one way",
                   "write year, month and day, as in 2027-03-31 or \"2027-03-31 08:00\"");
  }
  if (gap == kNone) return calendar.instant(edge == DayEdge::end ? *day + days{1} : *day);

  const std::string_view rest = trim(whole.substr(gap + 1));
  const std::size_t zone = rest.find_first_not_of("0123456789:");
  const auto time = time_of_day(rest.substr(0, zone));
  if (time && zone == kNone) return by_the_clocks(*day + *time, calendar, text);
  const auto offset = time ? offset_from_utc(trim(rest.substr(zone))) : std::nullopt;
  if (offset) return Instant{day->time_since_epoch() + *time - *offset};
  return mistake(in_quotes(text) + " has no time on the 24-hour clock",
                 R"(write it as in "2027-03-31 20:00" or 2027-03-31T20:00:00+02:00)");
}

Parsed<WeeklyHours> weekly_hours(std::string_view text) {
  const auto refusal = mistake(in_quotes(text) + " is not days and hours",
                               R"(write it as in "Mon-Fri 08:00-20:00", "Sat,Sun" or "daily 22:00-06:00")");
  const std::string words = plain(text);
  const std::string_view whole = words;
  const std::size_t first_digit = whole.find_first_of("0123456789");
  WeeklyHours hours{.until = 24h};
  for (const std::string_view item : split(trim(whole.substr(0, first_digit)), ',')) {
    const unsigned bits = day_bits(trim(item));
    if (bits == 0) return refusal;
    hours.days |= bits;
  }
  if (hours.days == 0) return refusal;
  if (first_digit == kNone) return hours;

  const auto [from_text, until_text] = cut(whole.substr(first_digit), '-');
  const auto from = time_of_day(from_text);
  const auto until = time_of_day(until_text.value_or(""));
  if (!from || !until || *from == 24h) return refusal;
  hours.from = *from;
  hours.until = *until;
  return hours;
}

}  // namespace allot::site
