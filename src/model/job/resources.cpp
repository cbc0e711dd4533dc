#include "model/job/resources.h"

#include <algorithm>

namespace allot {

Totals totals(const Placement& placement) {
  Totals sum;
  for (const Share& share : placement) {
    sum.nodes += 1;
    sum.tasks += share.tasks;
    sum.cpus += static_cast<std::uint32_t>(share.cpus.size());
    sum.memory_mib += share.memory_mib;
    sum.gpus += static_cast<std::uint32_t>(share.gpus.size());
  }
  return sum;
}

std::vector<std::string> node_names(const Placement& placement) {
  std::vector<std::string> names;
  names.reserve(placement.size());
  for (const Share& share : placement) names.push_back(share.node);
  return names;
}

std::uint64_t most_memory_mib(const Placement& placement) {
  return placement.empty() ? 0 : std::ranges::max_element(placement, {}, &Share::memory_mib)->memory_mib;
}

const Share* share_on(const Placement& placement, std::string_view node) {
  for (const Share& share : placement) {
    if (share.node == node) return &share;
  }
  return nullptr;
}

}  // namespace allot
