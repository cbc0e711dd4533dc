#include "core/fit/spread.h"

#include <algorithm>

#include "base/check.h"
#include "core/fit/bisect.h"

namespace allot::core {

std::vector<std::uint32_t> spread(std::uint32_t total, std::uint32_t least,
                                  const std::vector<std::uint32_t>& room, Spread how) {
  const auto filled_to = [&](std::uint64_t level) {
    std::uint64_t sum = 0;
    for (const auto each : room) sum += std::min<std::uint64_t>(each, level);
    return sum;
  };
  const auto within_total = [&](std::uint64_t level) { return filled_to(level) <= total; };
  const bool even = how == Spread::even;
  const std::uint64_t level = even ? largest_fitting(least + 1, total, within_total) : least;

  std::uint64_t left = total - std::min<std::uint64_t>(total, filled_to(level));
  std::vector<std::uint32_t> counts;
  counts.reserve(room.size());
  for (const std::uint64_t each : room) {
    const std::uint64_t base = std::min(each, level);
    const std::uint64_t extra = std::min({left, each - base, even ? 1 : left});
    left -= extra;
    counts.push_back(static_cast<std::uint32_t>(base + extra));
  }
  return counts;
}

IndexSet first_of(std::vector<std::uint32_t> values, std::uint64_t count) {
  ALLOT_CHECK(values.size() >= count);
  values.resize(count);
  return IndexSet::of(std::move(values));
}

}  // namespace allot::core
