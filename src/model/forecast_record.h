// How the controller's forecasts of starts have turned out.
#pragma once

#include <cstdint>
#include <vector>

#include "base/time.h"

namespace allot {

struct ForecastRecord {
  // The first forecast for a job that has since started. Both waits count from when it was made.
  struct Trial {
    Seconds foreseen{0};
    Seconds waited{0};
    bool within_range = false;

    static void fields(auto& s, auto& f) { f(1, s.foreseen)(2, s.waited)(3, s.within_range); }
  };
  std::vector<Trial> latest;  // oldest first

  static void fields(auto& s, auto& f) { f(1, s.latest); }
};

// The same in sum.
struct ForecastAccuracy {
  std::uint32_t trials = 0;
  std::uint32_t within_range = 0;
  Seconds median_error{0};

  static void fields(auto& s, auto& f) { f(1, s.trials)(2, s.within_range)(3, s.median_error); }
};

}  // namespace allot
