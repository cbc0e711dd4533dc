#include "core/queue/sketch.h"

#include "core/queue/victims.h"

namespace allot::core {
namespace {

void cut_into_pieces(Sketch& sketch, const Demand& demand, const Layout& layout) {
  const std::int64_t tasks = demand.total().tasks;
  const bool goes_by_tasks = std::cmp_greater(tasks, layout.size()) && demand.max_nodes() > 1 &&
                             !demand.exclusive() && !demand.request().gpus && !demand.request().overcommit;
  Amounts sum;
  Amounts least = layout.front().amounts;
  for (const Slot& slot : layout) {
    sum += slot.amounts;
    least = lower(least, slot.amounts);
  }
  sketch.is_spread = !goes_by_tasks;
  sketch.pieces = goes_by_tasks ? tasks : std::ssize(layout);
  sketch.piece =
      goes_by_tasks ? Amounts{std::max<std::int64_t>(1, sum.cpus / tasks), sum.memory_mib / tasks} : least;
}

Sketch sketch_in(const Search& search, const JobRequest& request, const Layout& layout) {
  const Terms& terms = search.terms();
  const Demand& demand = search.demand();
  Sketch sketch{.partition = terms.partition,
                .nodes = search.suitable(),
                .limit = request.time_limit.value_or(terms.longest_time().value_or(kPlanningHorizon))};
  if (terms.reservation != nullptr || !terms.barriers.empty())
    sketch.fenced = std::make_shared<const Terms>(terms);
  cut_into_pieces(sketch, demand, layout);
  sketch.is_plain = search.is_plain() && !search.obstacle();
  if (!sketch.is_plain) return sketch;
  sketch.extent = extent_of(demand, search.nodes());
  const std::int64_t tasks = request.resources.overcommit ? 1 : demand.total().tasks;
  sketch.least_cpus = std::max(static_cast<std::int64_t>(sketch.extent.nodes) * sketch.extent.amounts.cpus,
                               tasks * request.resources.cpus_per_task.value_or(1));
  return sketch;
}

}  // namespace

Sketch sketch_of(const Ground& ground, const Job& job, Instant now) {
  const JobRequest& request = job.request();
  const Options options{ground, *job.submission, now, job.eligible};
  for (const auto& search : options.searches()) {
    const auto layout = search->alone();
    if (!layout) continue;
    Sketch sketch = sketch_in(*search, request, *layout);
    if (request.partitions.size() > 1 || (job.array && job.array->throttle > 0) ||
        may_preempt(*ground.rules, request))
      sketch.is_plain = false;
    return sketch;
  }
  return {};
}

}  // namespace allot::core
