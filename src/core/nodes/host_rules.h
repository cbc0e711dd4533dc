// Tells each node which of the hosts' rules hold there, and drains one that cannot keep them.
#pragma once

#include "core/nodes/status.h"

namespace allot::core {

void brief_node(State& state, NodeIndex node);

// Why the node is to be drained, given what it last reported. Nothing once no rule holds there.
[[nodiscard]] std::optional<std::string> breach_of(const State& state, NodeIndex node,
                                                   std::optional<std::string> reported);

}  // namespace allot::core
