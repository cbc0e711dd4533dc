// scontrol update node, and scontrol reboot.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// Changes all the nodes, or refuses and changes none.
[[nodiscard]] std::optional<Rejection> change_nodes(State& state, UserId caller, const NodeChange& change);

}  // namespace allot::core
