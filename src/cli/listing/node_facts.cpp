#include "cli/listing/node_facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text/strings.h"

namespace allot::cli {
namespace {

// By NodeCondition.
constexpr auto kLongNames = std::to_array<std::string_view>(
    {"down", "idle", "allocated", "mixed", "drained", "draining", "completing"});
constexpr auto kShortNames =
    std::to_array<std::string_view>({"down", "idle", "alloc", "mix", "drain", "drng", "comp"});

}  // namespace

NodeCondition NodeView::occupancy() const {
  if (state->allocated_cpus == 0) return NodeCondition::idle;
  return state->allocated_cpus < node->cpus() ? NodeCondition::mixed : NodeCondition::allocated;
}

NodeCondition NodeView::condition() const {
  if (state->status.availability == Availability::down) return NodeCondition::down;
  if (!is_up()) return is_busy() ? NodeCondition::draining : NodeCondition::drained;
  return state->completing ? NodeCondition::completing : occupancy();
}

std::vector<NodeView> node_views(const wire::ClusterState& cluster) {
  std::vector<NodeView> views;
  for (std::size_t i = 0; i < std::min(cluster.site.nodes.size(), cluster.nodes.size()); ++i) {
    views.push_back({&cluster.site.nodes[i], &cluster.nodes[i]});
  }
  return views;
}

std::vector<NodeView> node_views(const wire::ClusterState& cluster, const Partition& partition) {
  const std::set<std::string_view> members(partition.nodes.begin(), partition.nodes.end());
  std::vector<NodeView> views = node_views(cluster);
  std::erase_if(views, [&](const NodeView& view) { return !members.contains(view.node->name); });
  return views;
}

std::string_view long_name(NodeCondition condition) { return kLongNames.at(number(condition)); }
std::string_view short_name(NodeCondition condition) { return kShortNames.at(number(condition)); }

std::string complete_state(const NodeView& view) {
  const Availability availability = view.state->status.availability;
  std::string text(long_name(availability == Availability::down ? NodeCondition::down : view.occupancy()));
  if (view.state->completing) text += "+completing";
  if (availability == Availability::drained) text += "+drain";
  return text;
}

std::string gres_text(const Node& node) {
  std::map<std::string_view, int> counts;
  for (const std::string& model : node.gpus) ++counts[model];
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [model, count] : counts)
    words.push_back(fmt::format("gpu:{}{}{}", model, model.empty() ? "" : ":", count));
  return join(words, ",");
}

std::string load_text(std::uint64_t hundredths) {
  return fmt::format("{}.{:02}", hundredths / 100, hundredths % 100);
}

}  // namespace allot::cli
