// What is known of a node's machine just now.
#pragma once

#include "model/watch/activity.h"
#include "wire/links.h"

namespace allot::wire {

// Null for a node that is silent or off: its last figures still tell what it is, but not what it does.
[[nodiscard]] inline const HostVitals* live_vitals(const NodeState& node) {
  return node.host && !node.status.silent_since && node.status.power != Power::off ? &*node.host : nullptr;
}

// Null also until its agent has measured it, and for an agent of a release that does not.
[[nodiscard]] inline const HostActivity* live_activity(const NodeState& node) {
  const HostVitals* vitals = live_vitals(node);
  return vitals != nullptr ? vitals->activity.get() : nullptr;
}

// Of the host that this agent runs on.
[[nodiscard]] inline std::optional<HostVitals> vitals_of(OrderSink& agent) {
  std::vector<NodeState> own(1);
  agent.describe(own);
  return std::move(own.front().host);
}

}  // namespace allot::wire
