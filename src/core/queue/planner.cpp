#include "core/queue/planner.h"

namespace allot::core {
namespace {

constexpr std::size_t kBookingDepth = 16;
// Jobs beyond these choose their victims as the first ones start.
constexpr std::size_t kPreemptingDepth = 256;
// After so many shapes or starts a pass gives way, so that its starts are saved and requests are served. The
// next goes on from there.
constexpr std::size_t kExaminedPerPass = 2000;
constexpr std::size_t kStartsPerPass = 1000;

Rank just_after(Rank rank) {
  rank.place.job = JobId{number(rank.place.job) + 1};
  return rank;
}

Rejection not_now(Cause cause) { return {cause, Outlook::not_now}; }

}  // namespace

void Planner::rank_by(std::shared_ptr<const Ranking> ranking) {
  std::ignore = discard_from(Rank{});
  queue_.rank_by(std::move(ranking));
  reconsider_all();
}

void Planner::insert(const JobPtr& job) {
  queue_.insert(job);
  reconsider_from(ranking().rank(*job));
}

void Planner::erase(const Job& job) {
  queue_.erase(job);
  reconsider_from(ranking().rank(job));
}

void Planner::reconsider_from(Rank rank) {
  if (starting_ && rank >= *starting_) return;  // the pass has yet to get there
  stale_from_ = std::min(stale_from_.value_or(rank), rank);
}

void Planner::pass(Instant now, const Hooks& hooks) {
  if (!stale_from_) return;
  Rank cursor = *std::exchange(stale_from_, std::nullopt);
  // Sent back before it got through the queue, it must get further this time, or the last jobs might starve.
  const auto gave_way_at = std::exchange(gave_way_at_, std::nullopt);
  if (!gave_way_at) setbacks_ = 0;
  if (gave_way_at && cursor < *gave_way_at) ++setbacks_;
  const std::size_t most_examined = kExaminedPerPass << setbacks_;
  Followers followers = discard_from(cursor);
  std::size_t starts = 0;
  for (std::size_t examined = 0;; ++examined) {
    const JobPtr job = take_next(cursor, followers);
    if (!job || is_past_all_use()) return;
    cursor = ranking().rank(*job);
    if (examined == most_examined) gave_way_at_ = cursor;
    if (starts == kStartsPerPass || gave_way_at_) return reconsider_from(cursor);
    if (examine(job, now, hooks, followers)) {
      ++starts;
    } else {
      cursor = just_after(cursor);
    }
  }
}

// Nothing further could start or be booked.
bool Planner::is_past_all_use() const {
  const auto& partitions = ground_->site().partitions;
  const auto is_full = [&](const Partition& each) {
    return depth(each.name, Line::ordinary) >= kBookingDepth;
  };
  return !ground_->rules->preempts() && std::all_of(partitions.begin(), partitions.end(), is_full) &&
         !ground_->nodes.any_cpu_free();
}

Planner::Followers Planner::discard_from(Rank rank) {
  for (auto entry = entries_.lower_bound(rank); entry != entries_.end(); entry = entries_.erase(entry)) {
    for (const Booking& booking : entry->second.bookings) count(booking, false);
  }
  Followers followers;
  for (const auto& [kept_rank, kept] : entries_) {
    const JobPtr follower = kept.bookings.empty() ? nullptr : queue_.follower_of(*kept.job);
    if (!follower) continue;
    if (const Rank own = ranking().rank(*follower); own >= rank) followers.emplace(own, follower);
  }
  return followers;
}

JobPtr Planner::take_next(Rank cursor, Followers& followers) const {
  JobPtr leader = queue_.leader_from(cursor);
  if (followers.empty() || (leader && ranking().rank(*leader) < followers.begin()->first)) return leader;
  return std::move(followers.extract(followers.begin()).mapped());
}

bool Planner::examine(const JobPtr& job, Instant now, const Hooks& hooks, Followers& followers) {
  const Rank rank = ranking().rank(*job);
  if (hooks.startable_tasks(*job) == 0) {
    entries_.insert_or_assign(rank, Entry{job,
                                          {.cause = Cause::array_throttle,
                                           .outlook = Outlook::not_now,
                                           .allowed = job->array->throttle}});
    return false;
  }
  Options options{*ground_, *job->submission, now, job->eligible};
  const auto opening = ground_->nodes.any_cpu_free() ? options.now() : std::nullopt;
  if (opening && !is_sooner_by_waiting(*job, options, *opening, now)) {
    starting_ = rank;
    hooks.start(job, *opening);
    starting_.reset();
    return true;
  }
  Entry entry = make_wait(job, options, now, hooks);
  if (JobPtr follower = entry.bookings.empty() ? nullptr : queue_.follower_of(*job)) {
    followers.emplace(ranking().rank(*follower), follower);
  }
  if (!entry.bookings.empty() || entry.wait.cause != Cause::priority)
    entries_.insert_or_assign(rank, std::move(entry));
  return false;
}

// Nodes are not woken for a job that others will be free for first. Only a job that gets a booking may count
// on that, or a whole queue would wait for one gap.
bool Planner::is_sooner_by_waiting(const Job& job, const Options& options, const Opening& opening,
                                   Instant now) const {
  const bool is_several = job.array && job.array->tasks.size() > 1;
  if (!opening.boots_until || is_several || depth(opening.partition, Line::ordinary) >= kBookingDepth)
    return false;
  const auto later = options.later(now);
  const auto is_awake = [&](const Slot& slot) { return ground_->nodes[slot.node].is_awake(); };
  return later && later->window.start > now && later->window.start <= *opening.boots_until &&
         std::all_of(later->layout.begin(), later->layout.end(), is_awake);
}

Planner::Entry Planner::make_wait(const JobPtr& job, Options& options, Instant now, const Hooks& hooks) {
  if (auto obstacle = options.drop_hopeless({job->eligible.value_or(now), job->submission->id}))
    return {job, std::move(*obstacle)};
  Entry entry{job, not_now(Cause::resources)};
  const auto deferral = options.deferral();
  if (!deferral && may_preempt(*ground_->rules, job->request()))
    book_by_preemption(entry, options, now, hooks);
  if (!entry.bookings.empty()) return entry;

  const auto special = deferral ? deferral : options.lack_of_licences();
  entry.wait = special.value_or(not_now(Cause::priority));
  const Line line = deferral ? Line::deferred : Line::ordinary;
  const auto has_room = [&](const auto& search) {
    return depth(search->terms().partition->name, line) < kBookingDepth;
  };
  if (std::none_of(options.searches().begin(), options.searches().end(), has_room)) return entry;
  auto opening = options.later(now);
  if (!opening) return {job, std::move(opening.error())};
  if (!special && is_next(options, opening->partition, now)) entry.wait = not_now(Cause::resources);
  book(entry, options, std::move(*opening), line);
  return entry;
}

// Whether nothing but running jobs is in its way.
bool Planner::is_next(const Options& options, const std::string& partition, Instant now) const {
  if (depth(partition, Line::ordinary) > 0) return false;
  const Search& search = *options.searches().front();
  return depth(partition, Line::deferred) == 0 || !search.has_room_at(now);
}

void Planner::book_by_preemption(Entry& entry, const Options& options, Instant now, const Hooks& hooks) {
  const std::string& partition = options.searches().front()->terms().partition->name;
  for (std::uint64_t tasks = hooks.startable_tasks(*entry.job); tasks > 0; --tasks) {
    if (entry.bookings.size() == kPreemptingDepth || depth(partition, Line::preempting) >= kPreemptingDepth)
      return;
    auto clearance = clear_way(*ground_, hooks.job, options, *entry.job, now);
    if (!clearance) return;
    for (const Victim& victim : clearance->victims) hooks.preempt(victim, *entry.job);
    book(entry, options, std::move(clearance->opening), Line::preempting);
  }
}

void Planner::book(Entry& entry, const Options& options, Opening opening, Line line) {
  Booking& booking = entry.bookings.emplace_back(Booking{std::move(opening), line});
  booking.tallies = tallies_of(*ground_->rules, *entry.job->submission, {booking.opening.partition});
  for (const auto& search : options.searches()) {
    if (booking.tallies.empty() || search->terms().partition->name != booking.opening.partition) continue;
    booking.claim = ground_->claim(search->terms(), booking.opening.layout, search->demand().gpu_model());
  }
  count(booking, true);
}

void Planner::count(const Booking& booking, bool booked) {
  const Opening& opening = booking.opening;
  for (const Slot& slot : opening.layout) {
    ground_->nodes[slot.node].timeline.add(opening.window, booked ? slot.amounts : -slot.amounts);
  }
  ground_->tallies.plan(booking.tallies, booking.claim, opening.window, booked);
  std::size_t& depth = depths_[{opening.partition, booking.line}];
  depth = booked ? depth + 1 : depth - 1;
}

std::size_t Planner::depth(const std::string& partition, Line line) const {
  const auto found = depths_.find({partition, line});
  return found == depths_.end() ? 0 : found->second;
}

Plan Planner::plan() const {
  Plan plan;
  for (const auto& [rank, entry] : entries_) {
    if (entry.bookings.empty()) {
      plan.stuck.emplace(Shape{*entry.job}, entry.wait);
    } else {
      plan.booked[entry.job->id] = {entry.wait, forecast_of(entry.bookings.front().opening, ground_->nodes)};
    }
  }
  return plan;
}

}  // namespace allot::core
