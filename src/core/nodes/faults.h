// Drains a node for what it reports of itself.
#pragma once

#include "core/nodes/status.h"

namespace allot::core {

// A node that cannot start jobs, as on a full disk, would otherwise be given the whole queue to fail at. It
// is drained for a while, and then tried again. Leaves alone one that is already drained or down.
void rest_node(State& state, NodeIndex node, const std::string& fault);

// Until an administrator resumes it. The first fault stays the reason.
void drain_for_fault(State& state, NodeIndex node, std::string reason);

void health_reported(State& state, NodeIndex node, const report::Health& health);
void breach_reported(State& state, NodeIndex node, const report::Breach& breach);
void unkillable_reported(State& state, NodeIndex node, const report::Unkillable& report);

// Holds the hardware that was found against the site's, and ends a rest that is over.
[[nodiscard]] NextLook tend_faults(State& state, NodeIndex node);

// Lifts the marks that `which` picks, except what only the node can mend. The caller saves the status.
void return_to_service(State& state, NodeIndex node, const std::function<bool(const NodeMark&)>& which);

}  // namespace allot::core
