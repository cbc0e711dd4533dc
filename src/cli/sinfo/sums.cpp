#include "cli/sinfo/sums.h"

#include <fmt/core.h>

#include <algorithm>

namespace allot::cli::sinfo {

using G = const NodeGroup&;
using V = const NodeView&;

Range range_of(G group, std::uint64_t (*amount)(V)) {
  if (group.nodes.empty()) return {};
  const auto [least, most] = std::minmax_element(group.nodes.begin(), group.nodes.end(),
                                                 [&](V a, V b) { return amount(a) < amount(b); });
  return {amount(*least), amount(*most)};
}

bool is_measured(G group, measures::Measure (*measure)(V)) {
  return std::all_of(group.nodes.begin(), group.nodes.end(),
                     [&](V view) { return measure(view).has_value(); });
}

std::uint64_t allocated_memory(V view) { return view.state->allocated_memory_mib; }

std::string Tally::text() const { return fmt::format("{}/{}/{}/{}", allocated, idle, other, total()); }

Tally tally_nodes(G group) {
  Tally tally;
  for (V view : group.nodes) {
    const bool is_allocated = view.is_busy() && view.condition() != NodeCondition::down;
    ++(is_allocated ? tally.allocated : (view.is_up() ? tally.idle : tally.other));
  }
  return tally;
}

Tally tally_cpus(G group) {
  Tally tally;
  for (V view : group.nodes) {
    const std::uint32_t allocated = std::min(view.state->allocated_cpus, view.node->cpus());
    tally.allocated += allocated;
    (view.is_up() ? tally.idle : tally.other) += view.node->cpus() - allocated;
  }
  return tally;
}

}  // namespace allot::cli::sinfo
