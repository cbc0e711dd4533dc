// Goes through a partition's nodes, and notes what keeps one job off each.
#include "base/text/repeats.h"
#include "core/inquiry/parts.h"
#include "core/plan/options.h"
#include "model/hosts/job_paths.h"
#include "model/hosts/rules.h"

namespace allot::core {
namespace {

// Refers to its arguments.
class Counter {
 public:
  Counter(const State& state, const JobPtr& job, const Search& search)
      : state_(state),
        search_(search),
        demand_(search.demand()),
        extent_(extent_of(demand_, search.suitable()->all)),
        fences_(state, search.terms()),
        stay_{state.now, state.now + limit_of(*job).value_or(kPlanningHorizon)},
        met_(fences_.met(state.now, limit_of(*job))) {
    if (job->wait) return;
    const Rank rank = state.planner.queue().entrant_of(job).rank;
    const auto& entries = state.planner.bookings().entries();
    // Bookings behind it are made again when it moves, unless the policy keeps them.
    const bool all_count = state.site().policy == SchedulingPolicy::conservative;
    for (auto entry = entries.lower_bound(rank); entry != entries.end(); ++entry) {
      if (all_count && entry->first != rank) continue;
      for (const Booking& booking : entry->second.bookings) {
        if (booking.line == Line::overdue) continue;
        for (const Slot& slot : booking.opening.layout)
          not_in_the_way_.emplace(slot.node, std::pair{booking.opening.window, slot.amounts});
      }
    }
  }

  [[nodiscard]] NodeCount count() const {
    const Partition& partition = *search_.terms().partition;
    const bool fits = extent_.nodes != SIZE_MAX;
    NodeCount count{.partition = partition.name, .needed = fits ? extent_.nodes : demand_.min_nodes()};
    if (fits)
      count.each = {0, extent_.load.tasks, extent_.amounts.cpus, extent_.amounts.memory_mib,
                    extent_.amounts.gpus};
    for (const NodeIndex index : state_.nodes.nodes_of(partition)) {
      const Candidate node{index, &state_.nodes.node(index)};
      ++count.nodes;
      auto hindrance = lasting_hindrance(node);
      if (!hindrance) hindrance = passing_hindrance(node);
      if (hindrance == Hindrance::reserved) count.reservations.push_back(fences_.over(index, met_)->name);
      (hindrance ? count.hindered[*hindrance] : count.free).push_back(node.node->name);
      if (hindrance) continue;
      count.free_cpus += node.node->cpus() - state_.nodes[index].held.cpus;
      count.asleep += state_.nodes[index].is_awake() ? 0 : 1;
    }
    drop_repeats(count.reservations);
    return count;
  }

 private:
  static std::optional<Minutes> limit_of(const Job& job) {
    return job.request().time_min ? job.request().time_min : job.request().time_limit;
  }

  [[nodiscard]] std::optional<Hindrance> lasting_hindrance(const Candidate& each) const {
    const Node& node = *each.node;
    const ResourceRequest& request = demand_.request();
    const Reservation* own = search_.terms().reservation;
    if (own != nullptr && !state_.nodes.is_in(*own, each.index)) return Hindrance::outside_reservation;
    if (request.required_nodes.size() >= extent_.nodes && !lists(request.required_nodes, node.name))
      return Hindrance::not_listed;
    if (lists(request.excluded_nodes, node.name)) return Hindrance::excluded;
    if (!demand_.constraint().each_node.passes(node.features)) return Hindrance::features;
    if (!has_file_systems(host_rules_of(state_.site()), request.file_systems, node.name))
      return Hindrance::file_systems;
    if (!demand_.suits(node)) return Hindrance::build;
    const Amounts need = demand_.need(node, extent_.load);
    const Amounts idle = free_when_idle(each, demand_);
    if (idle.gpus < need.gpus) return Hindrance::few_gpus;
    if (idle.memory_mib < need.memory_mib && idle.cpus >= need.cpus) return Hindrance::little_memory;
    return idle.covers(need) ? std::nullopt : std::optional{Hindrance::few_cpus};
  }

  [[nodiscard]] std::optional<Hindrance> passing_hindrance(const Candidate& each) const {
    const NodeRecord& record = state_.nodes[each.index];
    if (!record.takes_work()) return Hindrance::out_of_service;
    if (fences_.over(each.index, met_) != nullptr) return Hindrance::reserved;
    const Amounts need = demand_.need(*each.node, extent_.load);
    const Amounts free = capacity(*each.node) - record.held;
    if (free.gpus < need.gpus) return Hindrance::gpus_busy;
    if (free.cpus < need.cpus) return Hindrance::cpus_busy;
    if (free.memory_mib < need.memory_mib) return Hindrance::memory_busy;
    Timeline ahead = record.timeline;
    const auto [first, last] = not_in_the_way_.equal_range(each.index);
    for (auto entry = first; entry != last; ++entry) ahead.add(entry->second.first, -entry->second.second);
    if (!(capacity(*each.node) - ahead.peak(stay_)).covers(need)) return Hindrance::booked;
    // Of a node with several models, those that are free may be the wrong ones.
    const Amounts of_model =
        state_.nodes.free_in_fact(each, {state_.now, state_.now}, demand_, Planned::as_expected);
    return of_model.gpus < need.gpus ? std::optional{Hindrance::gpus_busy} : std::nullopt;
  }

  const State& state_;
  const Search& search_;
  const Demand& demand_;
  Extent extent_;
  Fences fences_;
  Window stay_;
  std::vector<const Reservation*> met_;
  std::multimap<NodeIndex, std::pair<Window, Amounts>> not_in_the_way_;
};

}  // namespace

std::vector<NodeCount> count_nodes(const State& state, const JobPtr& job) {
  const Options options{state, *job->submission, state.now, job->eligible};
  std::vector<NodeCount> counts;
  for (const auto& search : options.searches()) counts.push_back(Counter{state, job, *search}.count());
  return counts;
}

}  // namespace allot::core
