// The state of Slurm's nodes, from sinfo.
#pragma once

#include "model/site/cluster.h"
#include "slurm/ask/tools.h"

namespace allot::slurm {

struct NodeLoad {
  NodeStatus status;
  std::uint64_t cpus = 0;  // these three are what jobs hold, whether the caller may see them or not
  std::uint64_t memory_mib = 0;
  std::uint64_t gpus = 0;
};

[[nodiscard]] Query nodes_query();
// A node is there once for each of its partitions.
[[nodiscard]] Result<std::vector<NodeLoad>> read_nodes(const Result<Output>& output);

}  // namespace allot::slurm
