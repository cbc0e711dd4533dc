#include "core/forecast/rehearsal.h"

#include <cmath>

namespace allot::core {
namespace {

constexpr std::size_t kMostGroups = 2000;
constexpr std::uint64_t kMostLooks = 500'000;

}  // namespace

Rehearsal::Rehearsal(const Ground& ground, const Planner& planner, const RunningJobs& running, Instant now)
    : ground_(ground), planner_(planner), last_look_(kMostLooks), stage_(ground, now) {
  const auto surprises = running.put_on(stage_, ground);
  is_informed_ = surprises.any_early || planner.ranking()->predicts();
  if (surprises.first_overrun) entrances_.insert(*surprises.first_overrun);
  const Queue& queue = planner.queue();
  last_look_ += ground.nodes.looks();
  troupes_.reserve(std::min(kMostGroups, queue.leaders().size()) + 1);
  for (const auto& [rank, group] : queue.leaders()) {
    if (troupes_.size() == kMostGroups || ground.nodes.looks() >= last_look_ - (kMostLooks / 2)) break;
    ground.nodes.count_looks(4);
    const Sketch& sketch = queue.sketch(*group, now);
    if (const auto earliest = not_before(rank, sketch)) {
      add({.rank = rank,
           .sketch = &sketch,
           .not_before = *earliest,
           .group = group,
           .next = group->jobs().begin()},
          queue.estimate(*group), group->promise());
    }
  }
}

// The stage knows nothing of limits or licences, so the planner's word stands for those.
std::optional<Instant> Rehearsal::not_before(Rank rank, const Sketch& sketch) const {
  if (sketch.partition == nullptr) return std::nullopt;
  const auto& entries = planner_.bookings().entries();
  const auto found = sketch.is_plain ? entries.end() : entries.find(rank);
  if (found == entries.end()) return stage_.now();
  const Entry& entry = found->second;
  const Cause cause = entry.wait.cause;
  if (cause == Cause::resources || cause == Cause::priority || cause == Cause::maintenance ||
      cause == Cause::nodes_reserved || cause == Cause::reservation_not_open)
    return stage_.now();
  return entry.bookings.empty() ? std::nullopt : std::optional{entry.bookings.front().opening.window.start};
}

void Rehearsal::add(Troupe troupe, const Estimate& estimate, const Promise* promise) {
  const Sketch& sketch = *troupe.sketch;
  troupe.cpus = sketch.pieces * sketch.piece.cpus;
  troupe.stay = {std::min<Millis>(sketch.limit, Seconds{std::llround(estimate.typical_s)}),
                 promise != nullptr ? std::min<Millis>(sketch.limit, promise->stay) : sketch.limit};
  is_informed_ = is_informed_ || troupe.stay.likely < troupe.stay.planned;
  if (troupe.not_before > stage_.now()) entrances_.insert(troupe.not_before);
  const auto is_behind = [](Rank rank, const Troupe* each) { return rank < each->rank; };
  const bool is_last = order_.empty() || order_.back()->rank < troupe.rank;
  order_.insert(
      is_last ? order_.end() : std::upper_bound(order_.begin(), order_.end(), troupe.rank, is_behind),
      &troupes_.emplace_back(troupe));
}

void Rehearsal::suppose(const JobPtr& job, Instant not_before) {
  supposed_sketch_ = sketch_of(ground_, *job, stage_.now());
  if (supposed_sketch_.partition == nullptr) return;
  const Queue& queue = planner_.queue();
  const auto promise = queue.promise(*job);
  const Rank rank = queue.ranking()->rank(*job, queue.ranked_at(), promise ? &*promise : nullptr);
  add({.rank = rank,
       .sketch = &supposed_sketch_,
       .not_before = not_before,
       .next = supposed_.emplace(rank.place, job).first},
      ground_.habits.expect(*job), promise ? &*promise : nullptr);
}

void Rehearsal::play(const Witness& witness) {
  // What can start at once is for the planner to say, and it has.
  do {
    const auto next = next_moment();
    if (!next || *next > stage_.now() + (2 * kPlanningHorizon)) return;
    stage_.go_to(*next);
  } while (start_all_that_can(witness) && !order_.empty());
}

bool Rehearsal::start_all_that_can(const Witness& witness) {
  const bool in_order = ground_.site().policy == SchedulingPolicy::fcfs;
  blocked_.clear();
  std::size_t place = 0;
  while (place < order_.size() && stage_.free_cpus() > 0) {
    Troupe& troupe = *order_[place];
    const Partition* partition = troupe.sketch->partition;
    const bool is_behind = std::find(blocked_.begin(), blocked_.end(), partition) != blocked_.end();
    const bool may_start = troupe.not_before <= stage_.now() && !(in_order && is_behind);
    if (may_start && troupe.cpus <= stage_.free_cpus() && stage_.try_start(*troupe.sketch, troupe.stay)) {
      if (troupe.tasks_started == 0 && !witness(troupe.next->second, troupe.rank, stage_.now())) return false;
      if (ground_.nodes.looks() >= last_look_) return false;
      move_on(place);
      continue;
    }
    if (may_start && !is_behind) {
      blocked_.push_back(partition);
      stage_.keep_clear_of(*troupe.sketch);
      if (in_order && blocked_.size() == ground_.site().partitions.size()) break;
    }
    ++place;
  }
  ground_.nodes.count_looks(place / 4);
  return ground_.nodes.looks() < last_look_;
}

// The troupe at that place has started a task.
void Rehearsal::move_on(std::size_t place) {
  const auto position = order_.begin() + static_cast<std::ptrdiff_t>(place);
  Troupe& troupe = **position;
  const Job& job = *troupe.next->second;
  const std::uint64_t throttle = job.array && job.array->throttle > 0 ? job.array->throttle : UINT64_MAX;
  if (++troupe.tasks_started < std::min(task_count(job), throttle)) return;
  troupe.tasks_started = 0;
  if (troupe.group == nullptr || ++troupe.next == troupe.group->jobs().end()) {
    order_.erase(position);
    return;
  }
  ground_.nodes.count_looks(8);
  troupe.rank = planner_.queue().rank(*troupe.next->second, *troupe.group);
  const auto is_ahead = [&](const Troupe* each) { return each->rank < troupe.rank; };
  std::rotate(position, position + 1, std::partition_point(position + 1, order_.end(), is_ahead));
}

std::optional<Instant> Rehearsal::next_moment() const {
  std::optional<Instant> next = stage_.next_end();
  const auto consider = [&](Instant time) { next = std::min(next.value_or(time), time); };
  if (const auto entrance = entrances_.upper_bound(stage_.now()); entrance != entrances_.end())
    consider(*entrance);
  if (ground_.site().reservations.empty()) return next;
  ground_.nodes.count_looks(64 * ground_.site().reservations.size());
  if (const auto boundary = next_boundary(*ground_.rules, stage_.now())) consider(*boundary);
  return next;
}

}  // namespace allot::core
