// What sinfo and scontrol both say of a partition, in Slurm's terms.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/site/site.h"

namespace allot::cli {

// Null if the site has no partition.
[[nodiscard]] const Partition* default_partition(const Site& site);

[[nodiscard]] std::string_view state_name(PartitionState state);     // "UP"
[[nodiscard]] std::string_view preempt_mode_text(PreemptMode mode);  // "REQUEUE"
[[nodiscard]] inline std::string_view oversubscribe_text(const Partition& partition) {
  return partition.exclusive ? "EXCLUSIVE" : "NO";
}

}  // namespace allot::cli
