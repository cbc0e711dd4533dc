// Which CPUs, memory and GPUs each running job has on each node.
#pragma once

#include "model/snapshot.h"
#include "slurm/read/nodes.h"

namespace allot::slurm {

// Replaces the even shares of the snapshot's runs by ones that fit the nodes and their loads, and adds a job
// of core::kUnseenOwner for each node with a load that is left over. A node that the site lacks is dropped.
void settle_holdings(Snapshot& snapshot, const std::vector<NodeLoad>& loads);

}  // namespace allot::slurm
