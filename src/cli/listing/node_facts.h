// What sinfo and `scontrol show node` both derive from a node, in Slurm's terms.
#pragma once

#include <string>
#include <string_view>

#include "wire/calls.h"

namespace allot::cli {

// In the order by which sinfo sorts.
enum class NodeCondition : std::uint8_t { down, idle, allocated, mixed, drained, draining, completing };

// Points into a ClusterState.
struct NodeView {
  const Node* node = nullptr;
  const wire::NodeState* state = nullptr;

  [[nodiscard]] bool is_up() const { return state->status.availability == Availability::up; }
  [[nodiscard]] bool is_busy() const { return state->allocated_cpus != 0 || state->completing; }
  // `idle`, `mixed` or `allocated`, by its CPUs alone.
  [[nodiscard]] NodeCondition occupancy() const;
  [[nodiscard]] NodeCondition condition() const;
};

// In the site's order.
[[nodiscard]] std::vector<NodeView> node_views(const wire::ClusterState& cluster);
[[nodiscard]] std::vector<NodeView> node_views(const wire::ClusterState& cluster, const Partition& partition);

[[nodiscard]] std::string_view long_name(NodeCondition condition);   // "allocated"
[[nodiscard]] std::string_view short_name(NodeCondition condition);  // "alloc"
// The state and its flags: "mixed+drain".
[[nodiscard]] std::string complete_state(const NodeView& view);

// "gpu:2" or "gpu:a100:2,gpu:v100:1". Empty for no GPUs.
[[nodiscard]] std::string gres_text(const Node& node);
// "1.25"
[[nodiscard]] std::string load_text(std::uint64_t hundredths);

}  // namespace allot::cli
