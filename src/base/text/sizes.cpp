#include "base/text/sizes.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <optional>

#include "base/text/strings.h"

namespace allot {
namespace {

constexpr std::uint64_t kMaxSizeMib = std::uint64_t{1} << 40;

// "G" or "GB", in any case. No unit means MiB.
std::optional<std::uint64_t> kib_in(std::string_view unit) {
  if (unit.empty()) return 1024;
  const std::string name = to_upper(unit);
  const std::size_t power = std::string_view("KMGT").find(name.front());
  if (power == std::string_view::npos || (name.size() > 1 && name.substr(1) != "B")) return std::nullopt;
  return std::uint64_t{1} << (10 * power);
}

// Reads what people write and Slurm refuses: "1.5G", "4GiB", "4 G", "4Gi".
std::optional<std::uint64_t> guess_mib(std::string_view text) {
  text = trim(text);
  double amount = 0;
  const auto [stop, error] =
      std::from_chars(text.data(), text.data() + text.size(), amount, std::chars_format::fixed);
  std::string unit = to_upper(trim(text.substr(static_cast<std::size_t>(stop - text.data()))));
  if (unit.find('I') == 1) unit.erase(1, 1);
  const auto kib = kib_in(unit);
  if (error != std::errc{} || !kib) return std::nullopt;
  const double mib = std::ceil(amount * static_cast<double>(*kib) / 1024);
  if (std::isnan(mib) || mib < 0 || mib > static_cast<double>(kMaxSizeMib)) return std::nullopt;
  return static_cast<std::uint64_t>(mib);
}

}  // namespace

Result<std::uint64_t> parse_size_mib(std::string_view text) {
  const std::string_view size = text.substr(text.starts_with('+') ? 1 : 0);
  const std::string_view digits = size.substr(0, size.find_first_not_of("0123456789"));
  const auto kib = kib_in(size.substr(digits.size()));
  if (!digits.empty() && kib) {
    const auto amount = parse_u64(digits);
    if (!amount || *amount > kMaxSizeMib * 1024 / *kib)
      return fail(fmt::format("'{}' is too large a size", text));
    return (*amount * *kib + 1023) / 1024;
  }
  if (const auto meant = guess_mib(text)) {
    return fail(fmt::format("'{}' is not a size; write {}", printable(text), format_size_exact(*meant)));
  }
  return fail(
      fmt::format("'{}' is not a size; write a whole number and K, M, G or T, as in 4G", printable(text)));
}

std::string format_size_exact(std::uint64_t mib) {
  if (mib == 0) return "0";
  std::string_view units = "MGT";
  for (; mib % 1024 == 0 && units.size() > 1; mib /= 1024) units.remove_prefix(1);
  return fmt::format("{}{}", mib, units.front());
}

std::string format_size(std::uint64_t mib) {
  if (mib == 0) return "0";
  std::string_view units = "MGTP";
  for (; mib % 1024 == 0 && units.size() > 1; mib /= 1024) units.remove_prefix(1);
  if (mib > 1024 && mib % 512 == 0 && units.size() > 1) return fmt::format("{}.50{}", mib / 1024, units[1]);
  return fmt::format("{}{}", mib, units.front());
}

}  // namespace allot
