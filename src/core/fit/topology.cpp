#include "core/fit/topology.h"

#include <map>
#include <set>

namespace allot::core {

Topology::Topology(const Site& site) {
  if (site.switches.empty()) return;
  const auto count = static_cast<std::uint32_t>(site.switches.size());
  const Vertex loose{count};
  const Vertex root{count + 1};
  std::map<std::string_view, Vertex> over_node;
  std::map<std::string_view, Vertex> over_switch;
  for (std::uint32_t index = 0; index < count; ++index) {
    for (const std::string& name : site.switches[index].nodes) over_node.emplace(name, Vertex{index});
    for (const std::string& name : site.switches[index].switches) over_switch.emplace(name, Vertex{index});
  }
  const auto find = [](const auto& over, std::string_view name, Vertex otherwise) {
    const auto found = over.find(name);
    return found == over.end() ? otherwise : found->second;
  };
  for (const Node& node : site.nodes) leaves_.push_back(find(over_node, node.name, loose));
  for (const Switch& each : site.switches) vertices_.push_back({find(over_switch, each.name, root)});
  vertices_.push_back({root});
  vertices_.emplace_back();
  for (const Links& start : vertices_) {
    std::uint32_t level = 0;
    for (auto above = start.parent; above; above = parent_of(*above)) {
      Links& links = vertices_[number(*above)];
      links.level = std::max(links.level, ++level);
    }
  }
}

Reach Topology::reach_of(const Layout& layout) const {
  std::set<Vertex> leaves;
  for (const Slot& slot : layout) leaves.insert(leaf_of(slot.node));
  // The lowest climbs, until they have all met.
  std::set<std::pair<std::uint32_t, Vertex>> climbing;
  for (const Vertex leaf : leaves) climbing.emplace(level_of(leaf), leaf);
  while (climbing.size() > 1) {
    const Vertex above = *parent_of(climbing.extract(climbing.begin()).value().second);
    climbing.emplace(level_of(above), above);
  }
  return {static_cast<std::uint32_t>(leaves.size()), leaves.size() > 1 ? climbing.begin()->first : 0};
}

}  // namespace allot::core
