#include "base/text/printed.h"

#include <charconv>
#include <cmath>

#include "base/text/strings.h"

namespace allot {

std::optional<Millis> parse_printed_duration(std::string_view text, Seconds unit) {
  const auto [whole, fraction] = cut(text, '.');
  const auto [first, after_days] = cut(whole, '-');
  const auto days = after_days ? parse_u32(first) : 0;
  const auto parts = split(after_days.value_or(first), ':');
  const auto millis = parse_u32((std::string(fraction.value_or("")) + "000").substr(0, 3));
  if (!days || !millis || parts.empty() || parts.size() > 3 || (after_days && parts.size() < 3))
    return std::nullopt;
  Seconds sum{0};
  for (const std::string_view part : parts) {
    const auto count = parse_u32(part);
    if (!count) return std::nullopt;
    sum = (sum * 60) + (*count * (parts.size() == 1 ? unit : Seconds{1}));
  }
  return sum + std::chrono::days{*days} + Millis{*millis};
}

std::optional<double> parse_printed_amount(std::string_view text, char unit) {
  constexpr std::string_view kUnits = "KMGTP";
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const std::string suffix = to_upper({end, text.end()});
  const auto power = [&](char letter) { return static_cast<int>(kUnits.find(letter)) + 1; };
  if (error != std::errc{} || !std::isfinite(value) || value < 0 || suffix.size() > 1 ||
      (!suffix.empty() && power(suffix[0]) == 0))
    return std::nullopt;
  return suffix.empty() ? value : std::ldexp(value, 10 * (power(suffix[0]) - power(unit)));
}

std::vector<std::string_view> cells_of(std::string_view line) {
  std::vector<std::string_view> cells;
  for (std::optional<std::string_view> rest = line; rest;) {
    const auto [cell, more] = cut(*rest, '|');
    cells.push_back(trim(cell));
    rest = more;
  }
  return cells;
}

std::string_view in_tres(std::string_view list, std::string_view wanted) {
  for (std::optional<std::string_view> rest = list; rest;) {
    const auto [item, after] = cut(*rest, ',');
    const auto [name, count] = cut(item, '=');
    if (count && equals_ignoring_case(name, wanted)) return *count;
    rest = after;
  }
  return {};
}

}  // namespace allot
