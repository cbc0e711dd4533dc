// Time limits, and the printing of durations and instants. Instants are read in instants.cpp.
#include "base/text/times.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "base/text/strings.h"

namespace allot {
namespace {

constexpr std::int64_t kMinute = 60;
constexpr std::int64_t kHour = 60 * kMinute;
constexpr std::int64_t kDay = 24 * kHour;
constexpr std::int64_t kMaxLimitSeconds = 36'500 * kDay;

// "1:02:03" is {1, 2, 3}. Empty if a field is missing or is not a number.
std::vector<std::int64_t> clock_fields(std::string_view text) {
  std::vector<std::int64_t> fields;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(':', start), text.size());
    const auto field = parse_u32(text.substr(start, end - start));
    if (!field) return {};
    fields.push_back(*field);
  }
  return fields;
}

std::optional<std::int64_t> seconds_in_limit(std::string_view text) {
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto days = has_days ? parse_u32(text.substr(0, dash)) : 0;
  const std::string_view clock = has_days ? text.substr(dash + 1) : text;
  const auto fields = clock_fields(has_days && clock.empty() ? "0" : clock);
  if (!days || fields.empty() || fields.size() > 3) return std::nullopt;
  std::int64_t seconds = *days * kDay;
  std::int64_t unit = has_days || fields.size() == 3 ? kHour : kMinute;
  for (const std::int64_t field : fields) {
    seconds += field * unit;
    unit /= 60;
  }
  return seconds;
}

// "h", "hrs" and "hours" are all 3600.
std::optional<std::int64_t> seconds_in_unit(std::string_view word) {
  static constexpr std::array<std::pair<std::string_view, std::int64_t>, 8> kUnits{{{"minutes", kMinute},
                                                                                    {"mins", kMinute},
                                                                                    {"seconds", 1},
                                                                                    {"secs", 1},
                                                                                    {"hours", kHour},
                                                                                    {"hrs", kHour},
                                                                                    {"days", kDay},
                                                                                    {"weeks", 7 * kDay}}};
  for (const auto& [name, seconds] : kUnits) {
    if (starts_with_ignoring_case(name, word)) return seconds;
  }
  return std::nullopt;
}

// Reads what people write and Slurm refuses: "1h", "2h30m", "1.5 hours", "1:00:00:00".
std::optional<std::int64_t> guess_seconds(std::string_view text) {
  text = trim(text);
  if (const auto seconds = seconds_in_limit(text)) return seconds;
  if (const auto f = clock_fields(text); f.size() == 4)
    return f[0] * kDay + f[1] * kHour + f[2] * kMinute + f[3];
  double total = 0;
  while (!text.empty()) {
    double amount = 0;
    const auto [stop, error] =
        std::from_chars(text.data(), text.data() + text.size(), amount, std::chars_format::fixed);
    text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
    const std::string_view word = text.substr(0, text.find_first_of("0123456789"));
    const auto unit = seconds_in_unit(trim(word));
    if (error != std::errc{} || !unit) return std::nullopt;
    total += amount * static_cast<double>(*unit);
    text.remove_prefix(word.size());
  }
  if (std::isnan(total) || total <= 0 || total > static_cast<double>(kMaxLimitSeconds)) return std::nullopt;
  return static_cast<std::int64_t>(std::ceil(total));
}

std::tm local_calendar(std::time_t time) {
  std::tm calendar{};
  localtime_r(&time, &calendar);
  return calendar;
}

std::chrono::sys_days day_of(const std::tm& calendar) {
  const std::chrono::year year{calendar.tm_year + 1900};
  return std::chrono::sys_days{year / 1 / 1} + std::chrono::days{calendar.tm_yday};
}

// SLURM_TIME_FORMAT=relative: the nearer the day, the less of the date is shown.
const char* relative_format(const std::tm& calendar) {
  static const std::tm today = local_calendar(std::time(nullptr));
  const auto days_ahead = (day_of(calendar) - day_of(today)).count();
  if (days_ahead == 0) return "%H:%M:%S";
  if (days_ahead == -1) return "Ystday %H:%M";
  if (days_ahead == 1) return "Tomorr %H:%M";
  if (calendar.tm_year != today.tm_year) return "%-d %b %Y";
  return days_ahead > 1 && days_ahead < 7 ? "%a %H:%M" : "%-d %b %H:%M";
}

std::string with_strftime(const char* format, const std::tm& calendar) {
  std::array<char, 256> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &calendar)};
}

}  // namespace

Result<std::optional<Minutes>> parse_time_limit(std::string_view text) {
  if (text == "-1" || equals_ignoring_case(text, "UNLIMITED") || equals_ignoring_case(text, "INFINITE")) {
    return std::optional<Minutes>{};
  }
  if (const auto seconds = seconds_in_limit(text)) {
    if (*seconds > kMaxLimitSeconds)
      return fail(fmt::format("'{}' is over 100 years; write UNLIMITED", text));
    return *seconds == 0 ? std::optional<Minutes>{} : std::chrono::ceil<Minutes>(Seconds{*seconds});
  }
  std::string advice = "MINUTES, HOURS:MM:SS or DAYS-HH:MM:SS";
  if (const auto meant = guess_seconds(text)) advice = format_short_duration(Seconds{*meant});
  return fail(fmt::format("'{}' is not a time limit; write {}", printable(text), advice));
}

std::string format_duration(Seconds duration) {
  const std::int64_t s = std::max<std::int64_t>(duration.count(), 0);
  if (s < kDay) return fmt::format("{:02}:{:02}:{:02}", s / kHour, s / kMinute % 60, s % 60);
  return fmt::format("{}-{:02}:{:02}:{:02}", s / kDay, s / kHour % 24, s / kMinute % 60, s % 60);
}

std::string format_short_duration(Seconds duration) {
  const std::int64_t s = std::max<std::int64_t>(duration.count(), 0);
  if (s < kHour) return fmt::format("{}:{:02}", s / kMinute, s % 60);
  if (s < kDay) return fmt::format("{}:{:02}:{:02}", s / kHour, s / kMinute % 60, s % 60);
  return format_duration(duration);
}

std::string format_instant(Instant time) {
  static const char* const variable = std::getenv("SLURM_TIME_FORMAT");
  static const std::string wanted = variable == nullptr ? "" : variable;
  const std::tm t = local_calendar(unix_seconds(time));
  if (wanted == "relative") return with_strftime(relative_format(t), t);
  if (wanted.find('%') != std::string::npos) return with_strftime(wanted.c_str(), t);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", t.tm_year + 1900, t.tm_mon + 1, t.tm_mday,
                     t.tm_hour, t.tm_min, t.tm_sec);
}

}  // namespace allot
