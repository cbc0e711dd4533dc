// Makes one point of a history out of several.
#pragma once

#include <array>

#include "model/watch/series.h"

namespace allot {

// An amount that some points lack counts only where it is there, and is absent if all lack it.
class Blend {
 public:
  void add(const HistoryPoint& point, std::uint64_t weight = 1);

  [[nodiscard]] std::uint64_t weight() const { return weight_; }
  // The time and the period are left to the caller. Requires for mean(): something has been added.
  [[nodiscard]] const HistoryPoint& sum() const { return sum_; }
  [[nodiscard]] HistoryPoint mean() const;

 private:
  static constexpr std::size_t kMeasures = 6;

  HistoryPoint sum_;
  std::uint64_t weight_ = 0;
  std::array<std::uint64_t, kMeasures> measured_weights_{};
};

}  // namespace allot
