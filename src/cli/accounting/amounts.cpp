#include "cli/accounting/amounts.h"

#include <fmt/core.h>

#include <cmath>

#include "base/ids.h"
#include "base/text/strings.h"
#include "base/text/times.h"

namespace allot::cli::accounting {
namespace {

constexpr std::string_view kLetters = "KMGTP";

}  // namespace

std::optional<Unit> parse_unit(std::string_view text) {
  const std::size_t index = text.empty() ? std::string_view::npos : kLetters.find(to_upper(text).front());
  return index == std::string_view::npos ? std::nullopt : std::optional{static_cast<Unit>(index + 1)};
}

std::string amount_text(double amount, Unit unit, UnitChoice choice) {
  if (amount == 0) return "0";
  int power = number(unit);
  if (choice.fixed) {
    amount = std::ldexp(amount, 10 * (power - number(*choice.fixed)));
    power = number(*choice.fixed);
  } else if (choice.convert) {
    for (; power < number(Unit::pib) && amount >= 1024 && std::fmod(amount, 512) == 0; ++power)
      amount /= 1024;
  }
  const std::string_view letter = power == 0 ? "" : kLetters.substr(static_cast<std::size_t>(power - 1), 1);
  return fmt::format("{:.{}f}{}", amount, amount == std::floor(amount) ? 0 : 2, letter);
}

std::string cpu_time_text(Millis time) {
  if (time <= Millis{0} || time >= Minutes{60}) return format_duration(std::chrono::floor<Seconds>(time));
  return fmt::format("{:02}:{:02}.{:03}", time / Minutes{1}, time / Seconds{1} % 60, time.count() % 1000);
}

}  // namespace allot::cli::accounting
