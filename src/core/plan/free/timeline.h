// How much of one node is spoken for, over time. Running jobs and planned ones are entries alike.
#pragma once

#include <vector>

#include "base/time.h"
#include "core/fit/amounts.h"

namespace allot::core {

class Timeline {
 public:
  void add(Window window, const Amounts& amounts);

  // The most of each resource that is taken at any moment of the window.
  [[nodiscard]] Amounts peak(Window window) const;
  // Appends the moments later than `after` at which something comes free.
  void append_releases(Instant after, std::vector<Instant>& moments) const;
  // The first moment from `not_before` on at which no more than `most` is taken for as long as `length`.
  // Requires: no part of `most` is negative.
  [[nodiscard]] Instant first_lull(Instant not_before, Millis length, const Amounts& most) const;
  // Calls `visit` with what is taken at `time` and after each later change, until it returns false.
  void for_each_from(Instant time, auto&& visit) const {
    std::size_t index = first_after(time);
    if (!visit(time, taken_before(index))) return;
    while (index < levels_.size() && visit(levels_[index].from, levels_[index].taken)) ++index;
  }
  [[nodiscard]] bool empty() const { return levels_.empty(); }
  // From when nothing is taken any more.
  [[nodiscard]] std::optional<Instant> end() const {
    return empty() ? std::nullopt : std::optional{levels_.back().from};
  }

 private:
  struct Level {
    Instant from;
    Amounts taken;
  };

  [[nodiscard]] std::size_t first_after(Instant time) const;
  [[nodiscard]] Amounts taken_before(std::size_t index) const;
  std::size_t split_at(Instant time);
  void merge_at(std::size_t index);

  // Ascending, and each differs from the one before. Nothing is taken before the first or from the last on.
  std::vector<Level> levels_;
};

}  // namespace allot::core
