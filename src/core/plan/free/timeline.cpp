#include "core/plan/free/timeline.h"

#include "base/check.h"

namespace allot::core {

void Timeline::add(Window window, const Amounts& amounts) {
  ALLOT_CHECK(window.start < window.end);
  const std::size_t first = split_at(window.start);
  const std::size_t last = split_at(window.end);
  for (std::size_t index = first; index < last; ++index) levels_[index].taken += amounts;
  merge_at(last);
  merge_at(first);
}

Amounts Timeline::peak(Window window) const {
  std::size_t index = first_after(window.start);
  Amounts most = taken_before(index);
  for (; index < levels_.size() && levels_[index].from < window.end; ++index) {
    most = upper(most, levels_[index].taken);
  }
  return most;
}

Instant Timeline::first_lull(Instant not_before, Millis length, const Amounts& most) const {
  std::optional<Instant> since;
  for_each_from(not_before, [&](Instant from, const Amounts& taken) {
    if (since && *since + length <= from) return false;
    since = most.covers(taken) ? std::optional{since.value_or(from)} : std::nullopt;
    return true;
  });
  return *since;  // nothing is taken in the end
}

void Timeline::append_releases(Instant after, std::vector<Instant>& moments) const {
  for (std::size_t index = first_after(after); index < levels_.size(); ++index) {
    if (!levels_[index].taken.covers(taken_before(index))) moments.push_back(levels_[index].from);
  }
}

std::size_t Timeline::first_after(Instant time) const {
  const auto level = std::partition_point(levels_.begin(), levels_.end(),
                                          [&](const Level& each) { return each.from <= time; });
  return static_cast<std::size_t>(level - levels_.begin());
}

Amounts Timeline::taken_before(std::size_t index) const {
  return index == 0 ? Amounts{} : levels_[index - 1].taken;
}

std::size_t Timeline::split_at(Instant time) {
  const std::size_t index = first_after(time);
  if (index > 0 && levels_[index - 1].from == time) return index - 1;
  levels_.insert(levels_.begin() + static_cast<std::ptrdiff_t>(index), {time, taken_before(index)});
  return index;
}

void Timeline::merge_at(std::size_t index) {
  if (levels_[index].taken == taken_before(index)) {
    levels_.erase(levels_.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace allot::core
