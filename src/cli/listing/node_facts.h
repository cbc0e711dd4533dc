// What sinfo and `scontrol show node` both derive from a node, in Slurm's terms.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "wire/calls.h"

namespace allot::cli {

// In the order by which sinfo sorts.
enum class NodeCondition : std::uint8_t {
  unknown,
  down,
  idle,
  allocated,
  mixed,
  drained,
  draining,
  completing
};

// Points into a ClusterState.
struct NodeView {
  const Node* node = nullptr;
  const wire::NodeState* state = nullptr;
  bool reserved = false;     // by a reservation that is under way
  bool maintenance = false;  // and that has the flag MAINT

  [[nodiscard]] const NodeStatus& status() const { return state->status; }
  [[nodiscard]] bool is_up() const { return status().availability == Availability::up; }
  [[nodiscard]] bool is_down() const { return status().availability == Availability::down; }
  // Slurm's DRAIN flag, which a node that is down can have too.
  [[nodiscard]] bool is_drain() const;
  // Slurm's NOT_RESPONDING flag: it is silent, and not because it was switched off.
  [[nodiscard]] bool is_silent() const;
  [[nodiscard]] bool awaits_reboot() const { return status().reboot && !status().reboot->issued; }
  [[nodiscard]] bool is_rebooting() const { return status().reboot && status().reboot->issued; }
  [[nodiscard]] bool is_busy() const { return state->allocated_cpus != 0 || state->completing; }
  // `idle`, `mixed` or `allocated` by its CPUs alone, or `unknown` if its agent has never been heard.
  [[nodiscard]] NodeCondition occupancy() const;
  [[nodiscard]] NodeCondition condition() const;
};

// A cluster's nodes as they stand at `now`. `cluster` must outlive it.
class NodeIndex {
 public:
  NodeIndex(const wire::ClusterState& cluster, Instant now);

  // In the site's order.
  [[nodiscard]] const std::vector<NodeView>& all() const { return views_; }
  // Those of the names that are nodes, each once, in the site's order.
  [[nodiscard]] std::vector<NodeView> among(const std::vector<std::string>& names) const;
  // Null if there is no such node.
  [[nodiscard]] const NodeView* find(std::string_view name) const;

 private:
  std::vector<NodeView> views_;
  std::unordered_map<std::string_view, std::size_t> places_;
};

// "allocated" and "alloc". An idle node may be "reserved" or "maint"; any other under maintenance gets a '$'.
// Otherwise one character may follow, for its reboot, its power or its silence.
[[nodiscard]] std::string long_state(const NodeView& view);
[[nodiscard]] std::string short_state(const NodeView& view);
// The state and its flags: "mixed+drain".
[[nodiscard]] std::string complete_state(const NodeView& view);
// Why it is out of service or is to reboot, if it is.
[[nodiscard]] std::optional<NodeMark> shown_reason(const NodeView& view);

// "gpu:2" or "gpu:a100:2,gpu:v100:1". Empty for no GPUs.
[[nodiscard]] std::string gres_text(const Node& node);
// The same for those that jobs hold, with the model only if the node has no other.
[[nodiscard]] std::string gres_used_text(const NodeView& view);
// What the site says of a node that Slurm has no key for: "installed_memory=192G,clock=2300MHz,role=login".
[[nodiscard]] std::string extra_text(const Node& node);
// All that these nodes have, billed as a job that took it would be by `weights`.
[[nodiscard]] Totals capacity(const std::vector<NodeView>& views, const std::vector<Weight>& weights = {});
// "1.25"
[[nodiscard]] std::string load_text(std::uint64_t hundredths);

}  // namespace allot::cli
