// The records of the login nodes' guards, and the blocks that follow from them.
#pragma once

#include "core/nodes/status.h"
#include "model/hosts/guard.h"

namespace allot::core {

void offence_reported(State& state, NodeIndex node, const report::Offended& report);
void pardon(State& state, NodeIndex node, UserId user);

[[nodiscard]] GuardBrief guard_brief(const State& state, NodeIndex node);

}  // namespace allot::core
