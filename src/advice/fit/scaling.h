// How the same work has sped up with more CPUs.
#pragma once

#include "model/history.h"

namespace allot::advice {

struct Scaling {
  struct Size {
    std::uint32_t cpus = 0;
    std::size_t runs = 0;
    Millis took{0};         // their median
    double speed_up = 1;    // over the smallest size
    double efficiency = 1;  // the share of the ideal speed-up
    const Job* example = nullptr;
  };
  std::vector<Size> sizes;  // ascending; empty unless there are several
  std::size_t best = 0;     // more CPUs than this one has are wasted
};

// Goes by the runs that completed. Refers to them.
[[nodiscard]] Scaling scaling_of(const std::vector<const HistoryRow*>& runs);

// From start to end, without suspensions. Requires: it has ended after a start.
[[nodiscard]] inline Millis time_taken(const Job& job) {
  return job.outcome->time - job.run->start - job.run->suspended_for;
}

}  // namespace allot::advice
