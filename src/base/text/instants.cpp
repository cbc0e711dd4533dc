// parse_instant() of times.h. An instant is "now" with an offset, "uts" with Unix seconds, or a day and a
// time of day in either order, of which one may be left out.
#include <fmt/core.h>

#include <array>
#include <ctime>

#include "base/text/strings.h"
#include "base/text/times.h"

namespace allot {
namespace {

using std::chrono::days;
using std::chrono::hours;
using std::chrono::sys_days;
using Date = std::chrono::year_month_day;

// Each take_ function removes from `text` what it recognises. When it gives nothing, `text` may be anywhere.

bool take(std::string_view& text, std::string_view word) {
  if (!starts_with_ignoring_case(text, word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::optional<int> take_digits(std::string_view& text, std::size_t fewest, std::size_t most) {
  const std::string_view digits = text.substr(0, std::min(text.find_first_not_of("0123456789"), most));
  if (digits.size() < fewest) return std::nullopt;
  text.remove_prefix(digits.size());
  return static_cast<int>(*parse_u32(digits));
}

// HH:MM[:SS] [AM|PM], or a name such as "noon".
std::optional<Seconds> take_time_of_day(std::string_view& text) {
  static constexpr std::array<std::pair<std::string_view, int>, 5> kNamed{
      {{"midnight", 0}, {"elevenses", 11}, {"noon", 12}, {"fika", 15}, {"teatime", 16}}};
  for (const auto& [name, hour] : kNamed) {
    if (take(text, name)) return hours{hour};
  }
  auto hour = take_digits(text, 1, 2);
  if (!hour || !take(text, ":")) return std::nullopt;
  const auto minute = take_digits(text, 2, 2);
  const auto second = take(text, ":") ? take_digits(text, 2, 2) : 0;
  if (!minute || !second || *hour > 23 || *minute > 59 || *second > 59) return std::nullopt;
  text = trim(text);
  if (const bool afternoon = take(text, "pm"); afternoon || take(text, "am")) {
    if (*hour > 12) return std::nullopt;
    hour = *hour % 12 + (afternoon ? 12 : 0);
  }
  return hours{*hour} + Minutes{*minute} + Seconds{*second};
}

std::optional<Date> date_of(int year, std::optional<int> month, std::optional<int> day) {
  if (!month || !day) return std::nullopt;
  const Date date = std::chrono::year{year} / *month / *day;
  return date.ok() ? std::optional(date) : std::nullopt;
}

// MMDD[YY], MM/DD[/YY] or MM.DD[.YY].
std::optional<Date> take_month_first(std::string_view& text, Date today, Lean lean) {
  const auto take_separator = [&] { return take(text, "/") || take(text, "."); };
  const auto month = take_digits(text, 1, 2);
  const bool separated = take_separator();
  const auto day = take_digits(text, separated ? 1 : 2, 2);
  const bool year_promised = take_separator();
  if (const auto year = take_digits(text, 2, 2)) return date_of(2000 + *year, month, day);
  if (year_promised) return std::nullopt;

  const int this_year = static_cast<int>(today.year());
  const auto date = date_of(this_year, month, day);
  if (lean == Lean::future && (!date || *date < today)) return date_of(this_year + 1, month, day);
  if (lean == Lean::past && (!date || *date > today)) return date_of(this_year - 1, month, day);
  return date;
}

std::optional<Date> take_date(std::string_view& text, Date today, Lean lean) {
  if (take(text, "today")) return today;
  if (take(text, "tomorrow")) return sys_days{today} + days{1};
  // "0102-10:00" also has a dash after four digits.
  if (text.size() < 10 || text[4] != '-' || text[7] != '-') return take_month_first(text, today, lean);
  const auto year = take_digits(text, 4, 4);
  if (!year || !take(text, "-")) return std::nullopt;
  const auto month = take_digits(text, 2, 2);
  if (!take(text, "-")) return std::nullopt;
  return date_of(*year, month, take_digits(text, 2, 2));
}

// What follows "now": nothing, or a signed count of seconds, minutes, hours, days or weeks.
std::optional<Seconds> parse_offset(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, Seconds>, 5> kUnits{{{"second", Seconds{1}},
                                                                               {"minute", Minutes{1}},
                                                                               {"hour", hours{1}},
                                                                               {"day", days{1}},
                                                                               {"week", days{7}}}};
  if (text.empty()) return Seconds{0};
  const bool back = take(text, "-");
  if (!back && !take(text, "+")) return std::nullopt;
  text = trim(text);
  const auto count = take_digits(text, 1, 9);
  if (!count) return std::nullopt;
  const std::int64_t signed_count = back ? -*count : *count;
  text = trim(text);
  if (text.empty()) return Seconds{signed_count};
  for (const auto& [name, unit] : kUnits) {
    if (take(text, name)) {
      return text.empty() || equals_ignoring_case(text, "s") ? std::optional(signed_count * unit)
                                                             : std::nullopt;
    }
  }
  return std::nullopt;
}

Date local_date(Instant time) {
  const std::time_t seconds = unix_seconds(time);
  std::tm calendar{};
  localtime_r(&seconds, &calendar);
  return std::chrono::year{calendar.tm_year + 1900} / (calendar.tm_mon + 1) / calendar.tm_mday;
}

Instant local_instant(Date date, Seconds time_of_day) {
  const auto seconds = static_cast<int>(time_of_day.count());
  std::tm calendar{.tm_sec = seconds % 60,
                   .tm_min = seconds / 60 % 60,
                   .tm_hour = seconds / 3600,
                   .tm_mday = static_cast<int>(static_cast<unsigned>(date.day())),
                   .tm_mon = static_cast<int>(static_cast<unsigned>(date.month())) - 1,
                   .tm_year = static_cast<int>(date.year()) - 1900,
                   .tm_isdst = -1};
  return Instant{Seconds{std::mktime(&calendar)}};
}

std::optional<Instant> parse_day_and_time(std::string_view text, Instant now, Lean lean) {
  const Date today = local_date(now);
  std::optional<Date> date;
  std::optional<Seconds> time;
  do {
    std::string_view rest = text;
    if (const auto taken = time ? std::nullopt : take_time_of_day(rest)) {
      time = taken;
      text = trim(rest);
    } else {
      if (date) return std::nullopt;
      date = take_date(text, today, lean);
      if (!date) return std::nullopt;
      text = trim(text);
      if (!starts_with_ignoring_case(text, "teatime") && !take(text, "T")) take(text, "-");
    }
  } while (!text.empty());

  if (date) return local_instant(*date, time.value_or(Seconds{0}));
  const Instant same_day = local_instant(today, *time);
  if (lean == Lean::past || same_day >= std::chrono::floor<Seconds>(now)) return same_day;
  return local_instant(sys_days{today} + days{1}, *time);
}

std::optional<Instant> parse_any(std::string_view text, Instant now, Lean lean) {
  constexpr Seconds kFurthest = days{365'000};
  if (take(text, "now")) {
    const auto offset = parse_offset(trim(text));
    return offset && std::chrono::abs(*offset) <= kFurthest ? std::optional(now + *offset) : std::nullopt;
  }
  if (take(text, "uts")) {
    const auto seconds = parse_u32(text);
    return seconds ? std::optional(Instant{Seconds{*seconds}}) : std::nullopt;
  }
  return parse_day_and_time(text, now, lean);
}

}  // namespace

Result<Instant> parse_instant(std::string_view text, Instant now, Lean lean) {
  if (const auto instant = parse_any(trim(text), now, lean)) return *instant;
  return fail(fmt::format(
      "'{}' is not a time; write YYYY-MM-DD[THH:MM[:SS]], HH:MM, or an offset such as now{}2hours",
      printable(text), lean == Lean::future ? '+' : '-'));
}

}  // namespace allot
