// The nodes and the cluster at one moment, as points of their histories.
#pragma once

#include "controller/reading/view.h"
#include "store/node_history.h"

namespace allot::controller {

// One for each node, and last the cluster's. Nodes that have one and the same HostActivity stand on one
// machine, and divide what was measured there by their allocated CPUs, so that the cluster's sums are that
// machine's own figures.
[[nodiscard]] std::vector<store::NodePoint> sample(const Site& site,
                                                   const std::vector<wire::NodeState>& nodes,
                                                   const core::Census& census);

}  // namespace allot::controller
