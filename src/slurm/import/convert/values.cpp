#include "slurm/import/convert/values.h"

#include <charconv>
#include <cmath>

#include "base/text/repeats.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "slurm/import/records.h"

namespace allot::slurm {

bool means_no_limit(std::string_view text) { return is_among(text, "unlimited,infinite,none,-1"); }

Result<bool> yes_or_no(std::string_view text) {
  if (is_among(text, "yes,true,up,1")) return true;
  if (is_among(text, "no,false,down,0")) return false;
  return fail("write YES or NO");
}

Result<std::uint32_t> whole_number(std::string_view text) {
  const bool in_kibi = text.ends_with('k') || text.ends_with('K');
  const auto number = parse_u32(text.substr(0, text.size() - (in_kibi ? 1 : 0)));
  if (!number || (in_kibi && *number > UINT32_MAX / 1024)) return fail("write a whole number");
  return *number * (in_kibi ? 1024 : 1);
}

Result<std::optional<std::uint32_t>> count_limit(std::string_view text) {
  if (means_no_limit(text)) return std::nullopt;
  return whole_number(text);
}

Result<double> real_number(std::string_view text) {
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || stop != text.data() + text.size() || !std::isfinite(number) || number < 0)
    return fail("write a number such as 0.5");
  return number;
}

Result<std::uint64_t> memory_mib(std::string_view text) {
  if (auto plain = parse_size_mib(text); plain || text.empty()) return plain;
  const std::size_t power = std::string_view{"MGTP"}.find(to_upper(text).back());
  const auto amount = real_number(text.substr(0, text.size() - 1));
  if (power == std::string_view::npos || !amount || *amount > 1e6) return fail("write a number of MiB");
  return std::llround(std::ldexp(*amount, 10 * static_cast<int>(power)));
}

Result<Seconds> seconds(std::string_view text) {
  const auto [first, after_days] = cut(text, '-');
  const auto parts = split(after_days.value_or(first), ':');
  const auto days = after_days ? parse_u32(first) : 0;
  bool is_good = days && (parts.size() == 3 || (parts.size() == 1 && !after_days));
  Seconds total{0};
  for (const std::string_view part : parts) {
    const auto number = parse_u32(part);
    is_good = is_good && number;
    if (is_good) total = total * 60 + Seconds{*number};
  }
  if (!is_good) return fail("write a number of seconds");
  return total + std::chrono::days{*days};
}

Result<std::optional<Minutes>> time_limit(std::string_view text) {
  if (means_no_limit(text)) return std::nullopt;
  return parse_time_limit(text);
}

std::vector<std::string> items_of(std::string_view text) {
  std::vector<std::string> items;
  for (const std::string_view item : split(text, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  drop_repeats(items);
  return items;
}

std::string plugin_name(std::string_view text) { return to_lower(cut(text, '/').second.value_or(text)); }

std::optional<PreemptMode> preempt_mode(std::string_view text) {
  if (is_among("requeue", text)) return PreemptMode::requeue;
  if (is_among("cancel", text)) return PreemptMode::cancel;
  if (text.empty() || is_among("off", text)) return PreemptMode::off;
  return std::nullopt;
}

}  // namespace allot::slurm
