// The records of the login nodes' guards, and the blocks that follow from them.
#pragma once

#include "core/nodes/status.h"
#include "model/hosts/guard.h"

namespace allot::core {

// A report that is repeated changes nothing. Any other from a login node is acknowledged with a Brief.
void offence_reported(State& state, NodeIndex node, const report::Offended& report);

// A block holds on all login nodes, and so does this, whichever of them it names.
void pardon(State& state, NodeIndex node, UserId user);

// Requires: the site has a guard.
[[nodiscard]] GuardBrief guard_brief(const State& state, NodeIndex node);

}  // namespace allot::core
