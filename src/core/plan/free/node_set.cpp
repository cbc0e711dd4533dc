#include "core/plan/free/node_set.h"

#include "core/fit/bisect.h"

namespace allot::core {
namespace {

// How many idle nodes like this one it takes. Nothing if they are of no use.
std::optional<std::size_t> nodes_needed(const Demand& demand, const Candidate& like) {
  const auto most = demand.most(*like.node, free_when_idle(like, demand));
  if (!most) return std::nullopt;
  return std::max<std::size_t>({demand.min_nodes(),
                                divide_up(demand.total().tasks, std::max(1U, most->tasks)),
                                divide_up(demand.total().gpus, std::max(1U, most->gpus))});
}

}  // namespace

std::vector<Candidate> NodeSet::sample_for(const Demand& demand) const {
  if (any_required || demand.wants_most_nodes()) return nodes;
  std::vector<Candidate> sample;
  for (const Kind& kind : kinds) {
    const std::size_t count =
        std::min(kind.nodes.size(), nodes_needed(demand, kind.nodes.front()).value_or(0));
    sample.insert(sample.end(), kind.nodes.begin(), kind.nodes.begin() + static_cast<std::ptrdiff_t>(count));
  }
  std::sort(sample.begin(), sample.end(),
            [](const Candidate& a, const Candidate& b) { return a.index < b.index; });
  return sample;
}

Extent extent_of(const Demand& demand, const NodeSet& set) {
  Extent extent{.nodes = SIZE_MAX, .load = demand.least(), .amounts = {INT32_MAX, INT32_MAX, INT32_MAX}};
  if (demand.max_nodes() == 1 || set.nodes.size() == 1) {
    extent.load = {std::max(extent.load.tasks, demand.total().tasks),
                   std::max(extent.load.gpus, demand.total().gpus)};
  }
  for (const NodeSet::Kind& kind : set.kinds) {
    const auto count = nodes_needed(demand, kind.nodes.front());
    if (!count) continue;
    extent.nodes = std::min(extent.nodes, *count);
    extent.amounts = lower(extent.amounts, demand.need(*kind.nodes.front().node, extent.load));
  }
  return extent;
}

}  // namespace allot::core
