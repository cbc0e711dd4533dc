#pragma once

#include <cstdint>

namespace allot::core {

// The largest value from `low` to `high` that `fits`, or low - 1 if none does.
// Requires: low > 0, and whenever a value fits, so does every smaller one.
template <class Fits>
[[nodiscard]] std::uint64_t largest_fitting(std::uint64_t low, std::uint64_t high, Fits fits) {
  if (low <= high && fits(high)) return high;  // the usual case
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    if (fits(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low - 1;
}

[[nodiscard]] constexpr std::uint64_t divide_up(std::uint64_t total, std::uint64_t each) {
  return (total + each - 1) / each;
}

}  // namespace allot::core
