// scontrol reboot: a node restarts once it is idle, and is known to be back by its kernel's new boot id.
#pragma once

#include "core/nodes/status.h"

namespace allot::core {

// The caller of these three saves the status. A reboot that has been issued is neither replaced nor
// cancelled.
void plan_reboot(State& state, NodeIndex node, UserId caller, const NodeChange& change);
void cancel_reboot(State& state, NodeIndex node);
void reboot_after_hello(State& state, NodeIndex node, bool rebooted);

[[nodiscard]] NextLook tend_reboot(State& state, NodeIndex node);

}  // namespace allot::core
