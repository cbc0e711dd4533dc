// How many of a partition's CPUs are free from now on, for how long. It takes no heed of where they are, so
// it can only rule a job out; but it does that in a few comparisons.
#pragma once

#include "core/plan/free/node_pool.h"

namespace allot::core {

class Leeway {
 public:
  Leeway(const NodePool& nodes, const Partition& partition, Instant now);

  [[nodiscard]] std::int64_t cpus_until(Instant end) const;

 private:
  std::int64_t at_first_ = 0;
  std::vector<std::pair<Instant, std::int64_t>> left_;  // from each moment at which the plan takes more
};

}  // namespace allot::core
