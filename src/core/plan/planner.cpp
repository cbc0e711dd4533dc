#include "core/plan/planner.h"

namespace allot::core {
namespace {

constexpr std::size_t kReservationDepth = 16;
// Past this many entries, jobs behind a group's first get no reason of their own.
constexpr std::size_t kExplainedJobs = 128;
// After so many shapes or starts a pass gives way, so that its starts are saved and requests are served. The
// next goes on from there.
constexpr std::size_t kExaminedPerPass = 2000;
constexpr std::size_t kStartsPerPass = 1000;

Rank just_after(Rank rank) {
  rank.job = JobId{number(rank.job) + 1};
  return rank;
}

}  // namespace

void Planner::insert(const JobPtr& job) {
  queue_.insert(job);
  reconsider_from(rank_of(*job));
}

void Planner::erase(const Job& job) {
  queue_.erase(job);
  reconsider_from(rank_of(job));
}

void Planner::reconsider_from(Rank rank) {
  if (starting_ && rank >= *starting_) return;  // the pass has yet to get there
  stale_from_ = std::min(stale_from_.value_or(rank), rank);
}

void Planner::pass(Instant now, const Hooks& hooks) {
  if (!stale_from_) return;
  Rank cursor = *std::exchange(stale_from_, std::nullopt);
  Followers followers = discard_from(cursor);
  std::size_t starts = 0;
  for (std::size_t examined = 0;; ++examined) {
    const JobPtr job = take_next(cursor, followers);
    if (!job) return;
    cursor = rank_of(*job);
    if (starts == kStartsPerPass || examined == kExaminedPerPass) return reconsider_from(cursor);

    auto obstacle = hooks.obstacle(*job);
    const bool cpu_free = nodes_.any_cpu_free();
    if (const auto opening =
            cpu_free && !obstacle ? opening_now(site_, nodes_, job->request(), now) : std::nullopt) {
      starting_ = cursor;
      hooks.start(job, *opening);
      starting_.reset();
      ++starts;
      continue;
    }
    make_wait(job, std::move(obstacle), now, followers);
    if (reservations_ == kReservationDepth && !cpu_free) return;
    cursor = just_after(cursor);
  }
}

Planner::Followers Planner::discard_from(Rank rank) {
  for (auto entry = entries_.lower_bound(rank); entry != entries_.end(); entry = entries_.erase(entry)) {
    if (entry->second.reservation) book(*entry->second.reservation, false);
  }
  Followers followers;
  for (const auto& [kept_rank, kept] : entries_) {
    const JobPtr follower = queue_.follower_of(*kept.job);
    if (follower && rank_of(*follower) >= rank) followers.emplace(rank_of(*follower), follower);
  }
  return followers;
}

JobPtr Planner::take_next(Rank cursor, Followers& followers) const {
  JobPtr leader = queue_.leader_from(cursor);
  if (followers.empty() || (leader && rank_of(*leader) < followers.begin()->first)) return leader;
  return std::move(followers.extract(followers.begin()).mapped());
}

void Planner::make_wait(const JobPtr& job, std::optional<Rejection> obstacle, Instant now,
                        Followers& followers) {
  if (!obstacle && reservations_ == kReservationDepth) return;
  entries_.insert_or_assign(rank_of(*job), obstacle ? Entry{job, std::move(*obstacle)} : reserve(job, now));
  if (entries_.size() >= kExplainedJobs) return;
  if (JobPtr follower = queue_.follower_of(*job)) followers.emplace(rank_of(*follower), std::move(follower));
}

Planner::Entry Planner::reserve(const JobPtr& job, Instant now) {
  auto opening = opening_later(site_, nodes_, job->request(), now);
  if (!opening) return {job, opening.error()};
  const bool others_ahead = std::any_of(entries_.begin(), entries_.end(), [&](const auto& entry) {
    return entry.second.reservation && entry.second.reservation->partition == opening->partition;
  });
  book(*opening, true);
  return {job, {others_ahead ? Cause::priority : Cause::resources, Outlook::not_now}, std::move(*opening)};
}

void Planner::book(const Opening& opening, bool booked) {
  for (const Slot& slot : opening.layout) {
    nodes_[slot.node].timeline.add(opening.window, booked ? slot.amounts : -slot.amounts);
  }
  reservations_ = booked ? reservations_ + 1 : reservations_ - 1;
}

Plan Planner::plan() const {
  Plan plan;
  for (const auto& [rank, entry] : entries_) {
    Prospect& prospect = plan[rank.job] = {entry.wait};
    if (entry.reservation) prospect.forecast = forecast_of(*entry.reservation, nodes_);
  }
  return plan;
}

}  // namespace allot::core
