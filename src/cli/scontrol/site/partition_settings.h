// The keys of `scontrol create` and `scontrol update` for a partition.
#pragma once

#include "cli/scontrol/words.h"
#include "model/site/site.h"

namespace allot::cli::scontrol {

inline constexpr Keyword kPartitionStateKey{"State", 2};

// Needs no cluster, so Nodes=ALL only sets `all_nodes`. Whether it fails does not depend on `partition`,
// which may then be partly changed. The Error has Slurm's line, and then one of advice.
[[nodiscard]] Result<> apply_partition_settings(const Settings& settings, Partition& partition);

}  // namespace allot::cli::scontrol
