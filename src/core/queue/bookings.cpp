#include "core/queue/bookings.h"

namespace allot::core {
namespace {

constexpr std::size_t kUsualDepth = 16;
constexpr std::size_t kConservativeDepth = 4096;
// Jobs beyond these choose their victims as the first ones start.
constexpr std::size_t kPreemptingDepth = 256;

constexpr std::size_t kDepthForEachKind = 4;

std::size_t ordinary_depth(const Ground& ground, const Partition& partition) {
  switch (ground.site().policy) {
    case SchedulingPolicy::backfill: return kUsualDepth;
    case SchedulingPolicy::conservative: return kConservativeDepth;
    case SchedulingPolicy::fcfs:
    case SchedulingPolicy::easy: return 1;
    case SchedulingPolicy::predictive: break;
  }
  // Where nodes differ, the first job may wait for other ones than the next.
  std::set<KindIndex> kinds;
  for (const NodeIndex node : ground.nodes.nodes_of(partition)) kinds.insert(ground.nodes[node].kind);
  return kinds.size() > 1 ? std::min(kUsualDepth, kDepthForEachKind * kinds.size()) : 1;
}

Opening opening_of(const Room& room) {
  Opening opening{.partition = room.partition, .window = room.window};
  for (const Room::Part& part : room.parts)
    opening.layout.push_back({NodeIndex{part.node}, part.tasks, {part.cpus, part.memory_mib, part.gpus}});
  return opening;
}

}  // namespace

Bookings::Bookings(Ground& ground) : ground_(&ground), depths_(ground.site().partitions.size()) {
  const bool is_conservative = ground.site().policy == SchedulingPolicy::conservative;
  for (const Partition& each : ground.site().partitions)
    most_.push_back({ordinary_depth(ground, each), is_conservative ? kConservativeDepth : kUsualDepth,
                     kPreemptingDepth, kUsualDepth});
}

std::size_t Bookings::place_of(const Partition& partition) const {
  return static_cast<std::size_t>(&partition - ground_->site().partitions.data());
}

std::size_t Bookings::depth(const Partition& partition, Line line) const {
  return depths_[place_of(partition)].at(number(line));
}

bool Bookings::is_full(const Partition& partition, Line line) const {
  return depth(partition, line) >= most_[place_of(partition)].at(number(line));
}

bool Bookings::are_all_full() const {
  const auto& all = ground_->site().partitions;
  return std::all_of(all.begin(), all.end(),
                     [&](const Partition& each) { return is_full(each, Line::ordinary); });
}

std::optional<Instant> Bookings::first_start_after(Instant time) const {
  std::optional<Instant> first;
  for (const auto& [rank, entry] : entries_) {
    const Instant start = entry.bookings.empty() ? time : entry.bookings.front().opening.window.start;
    if (start > time) first = std::min(first.value_or(start), start);
  }
  return first;
}

void Bookings::book(Entry& entry, const Options& options, Booking booking) {
  const Opening& opening = booking.opening;
  booking.partition = ground_->rules->partition(opening.partition);
  booking.tallies = tallies_of(*ground_->rules, *entry.entrant.job->submission, {opening.partition});
  for (const auto& search : options.searches()) {
    if (booking.tallies.empty() || search->terms().partition != booking.partition) continue;
    booking.claim = ground_->claim(search->terms(), opening.layout, search->demand().gpu_model());
  }
  count(entry.bookings.emplace_back(std::move(booking)), true);
}

void Bookings::book(Entry& entry, const Options& options, const BookedRoom& room) {
  book(entry, options,
       Booking{opening_of(room.room), room.line,
               room.guarantee ? std::optional{opening_of(*room.guarantee)} : std::nullopt});
}

void Bookings::keep(Entry entry) {
  const Rank rank = entry.entrant.rank;
  entries_.emplace(rank, std::move(entry));
}

std::optional<Entry> Bookings::take(Rank rank) {
  auto taken = entries_.extract(rank);
  if (!taken) return std::nullopt;
  for (const Booking& booking : taken.mapped().bookings) count(booking, false);
  return std::move(taken.mapped());
}

void Bookings::put_back(Entry entry) {
  for (const Booking& booking : entry.bookings) count(booking, true);
  keep(std::move(entry));
}

void Bookings::discard_from(Rank rank) {
  for (auto entry = entries_.lower_bound(rank); entry != entries_.end(); entry = entries_.erase(entry)) {
    for (const Booking& booking : entry->second.bookings) count(booking, false);
  }
}

void Bookings::follow(const Queue& queue) {
  for (auto& [rank, entry] : std::exchange(entries_, {})) {
    entry.entrant.rank = queue.rank(*entry.entrant.job, *entry.entrant.group);
    keep(std::move(entry));
  }
}

void Bookings::count(const Booking& booking, bool booked) {
  const Opening& opening = booking.opening;
  // Room kept for every overdue job at its predicted time would mostly stand empty. The guarantee is enough.
  if (booking.line != Line::overdue) {
    for (const Slot& slot : opening.layout)
      ground_->nodes[slot.node].timeline.add(opening.window, booked ? slot.amounts : -slot.amounts);
  }
  if (const auto& guarantee = booking.guarantee) {
    for (const Slot& slot : guarantee->layout) {
      NodeRecord& node = ground_->nodes[slot.node];
      node.at_worst.add(guarantee->window, booked ? slot.amounts : -slot.amounts);
      node.guarantees += booked ? 1 : -1;
    }
  }
  ground_->nodes.count_looks(2 * opening.layout.size());
  ground_->tallies.plan(booking.tallies, booking.claim, opening.window, booked);
  depths_[place_of(*booking.partition)].at(number(booking.line)) += booked ? 1 : -1;
}

Room room_of(const Opening& opening) {
  Room room{.partition = opening.partition, .window = opening.window};
  room.parts.reserve(opening.layout.size());
  for (const auto& [node, tasks, amounts] : opening.layout)
    room.parts.push_back({number(node), tasks, amounts.cpus, amounts.memory_mib, amounts.gpus});
  return room;
}

Plan Bookings::plan() const {
  Plan plan{.revision = ground_->site().revision};
  for (const auto& [rank, entry] : entries_) {
    const Job& job = *entry.entrant.job;
    if (entry.bookings.empty()) {
      plan.stuck.emplace(Shape{job}, entry.wait);
    } else {
      plan.booked[job.id] = {entry.wait, forecast_of(entry.bookings.front().opening, ground_->nodes)};
    }
    for (const Booking& each : entry.bookings) {
      plan.rooms.push_back({job.id, each.line, room_of(each.opening),
                            each.guarantee ? std::optional{room_of(*each.guarantee)} : std::nullopt});
    }
  }
  return plan;
}

}  // namespace allot::core
