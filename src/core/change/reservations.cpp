#include "core/change/reservations.h"

#include <tuple>

#include "core/admit/well_formed.h"
#include "model/site/occurrences.h"

namespace allot::core {
namespace {

bool same_times(const Reservation& a, const Reservation& b) {
  const auto key = [](const Reservation& each) {
    const WeeklyHours hours = each.weekly.value_or(WeeklyHours{});
    return std::tuple{each.start, each.end, hours.days, hours.from, hours.until};
  };
  return key(a) == key(b);
}

class Placer {
 public:
  Placer(const State& state, const Reservation& reservation, Instant start)
      : state_(state),
        reservation_(reservation),
        start_(start),
        before_(named(state.site().reservations, reservation.name)) {
    if (reservation.overlap || reservation.maintenance) return;
    for (const Reservation& other : state.site().reservations) {
      if (&other == before_ || other.overlap || other.maintenance) continue;
      if (ever_coincide(reservation, other, state.rules->calendar(), state.now)) rivals_.push_back(&other);
    }
  }

  [[nodiscard]] std::optional<Rejection> conflict_on(NodeIndex node) const {
    const bool had_it = had(node);
    if (had_it && same_times(*before_, reservation_)) return std::nullopt;
    for (const Reservation* rival : rivals_) {
      if (state_.nodes.is_in(*rival, node))
        return Rejection{.cause = Cause::reservations_overlap, .subject = rival->name};
    }
    if (reservation_.ignore_jobs || (had_it && before_->start <= start_)) return std::nullopt;
    const JobPtr job = job_in_the_way(node);
    if (!job) return std::nullopt;
    return busy("job " + std::to_string(number(job->id)) + " may still be running on " +
                state_.nodes.node(node).name + " when it begins; Flags=IGNORE_JOBS allows that");
  }

  // Those that it has first, and then those that no job is in the way on.
  [[nodiscard]] Result<std::vector<std::string>, Rejection> choose() const {
    const Partition* partition = state_.rules->partition(reservation_.partition);
    if (partition == nullptr) partition = &state_.site().default_partition();
    std::vector<std::tuple<bool, bool, NodeIndex>> usable;
    for (const std::string& name : partition->nodes) {
      const NodeIndex node = *state_.nodes.find(name);
      const bool is_up = state_.nodes[node].status.availability == Availability::up;
      if (is_up && !conflict_on(node)) usable.emplace_back(!had(node), job_in_the_way(node) != nullptr, node);
    }
    if (usable.size() < reservation_.node_count) {
      return tl::make_unexpected(busy("only " + std::to_string(usable.size()) +
                                      " of the nodes of partition " + partition->name + " are free then"));
    }
    std::sort(usable.begin(), usable.end());
    std::set<NodeIndex> chosen;
    for (std::size_t index = 0; index < reservation_.node_count; ++index)
      chosen.insert(std::get<NodeIndex>(usable[index]));
    std::vector<std::string> names;
    names.reserve(chosen.size());
    for (const NodeIndex node : chosen) names.push_back(state_.nodes.node(node).name);
    return names;
  }

 private:
  [[nodiscard]] static Rejection busy(std::string why) {
    return {.cause = Cause::nodes_busy, .outlook = Outlook::not_now, .subject = std::move(why)};
  }

  [[nodiscard]] bool had(NodeIndex node) const {
    return before_ != nullptr && state_.nodes.is_in(*before_, node);
  }

  [[nodiscard]] JobPtr job_in_the_way(NodeIndex node) const {
    for (const JobId id : state_.nodes[node].jobs) {
      JobPtr job = state_.job(id);
      const bool has_no_end = !job->outcome && !job->due();
      if ((has_no_end || stay_of(*job).end > start_) && job->request().reservation != reservation_.name)
        return job;
    }
    return nullptr;
  }

  const State& state_;
  const Reservation& reservation_;
  Instant start_;  // of its next stretch
  const Reservation* before_;
  std::vector<const Reservation*> rivals_;
};

}  // namespace

std::optional<Rejection> place_reservation(const State& state, Reservation& reservation) {
  const auto next = next_occurrence(reservation, state.rules->calendar(), state.now);
  if (!next) return malformed("the reservation would be over already");
  const Placer placer{state, reservation, std::max(next->start, state.now)};
  if (reservation.nodes.empty()) {
    auto chosen = placer.choose();
    if (!chosen) return chosen.error();
    reservation.nodes = std::move(*chosen);
  }
  reservation.node_count = 0;
  for (const std::string& name : reservation.nodes) {
    if (auto conflict = placer.conflict_on(*state.nodes.find(name))) return conflict;
  }
  return std::nullopt;
}

}  // namespace allot::core
