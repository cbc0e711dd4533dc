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
  [[nodiscard]] bool empty() const { return levels_.empty(); }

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
