// A node that cannot start jobs, as on a full disk, would otherwise be given the whole queue to fail at. It
// is drained for a while, and then tried again.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// Leaves alone a node that is already drained or down.
void rest_node(State& state, NodeIndex node, const std::string& fault);

// Resumes the nodes whose rest is over.
void wake_nodes(State& state);

}  // namespace allot::core
