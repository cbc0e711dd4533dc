#include "core/plan/free/leeway.h"

namespace allot::core {

Leeway::Leeway(const NodePool& nodes, const Partition& partition, Instant now) {
  const ResourceRequest anything;
  const auto suitable = nodes.suitable(partition, nullptr, Demand{anything, {}});
  for (const NodeIndex index : nodes.vacancies().among(suitable->up.members, {.cpus = 1}, SIZE_MAX)) {
    const std::int64_t cpus = nodes.node(index).cpus();
    std::int64_t taken = nodes[index].held.cpus;
    at_first_ += cpus - taken;
    nodes[index].timeline.for_each_from(now, [&](Instant from, const Amounts& planned) {
      const std::int64_t more = std::min(cpus, planned.cpus) - taken;
      if (more > 0) left_.emplace_back(from, more);
      taken += std::max<std::int64_t>(more, 0);
      return taken < cpus;
    });
    nodes.count_looks(1);
  }
  std::sort(left_.begin(), left_.end());
  std::int64_t left = at_first_;
  for (auto& [from, cpus] : left_) cpus = left -= cpus;
}

std::int64_t Leeway::cpus_until(Instant end) const {
  const auto after =
      std::partition_point(left_.begin(), left_.end(), [&](const auto& each) { return each.first < end; });
  return after == left_.begin() ? at_first_ : std::prev(after)->second;
}

}  // namespace allot::core
