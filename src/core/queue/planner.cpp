#include "core/queue/planner.h"

#include "core/queue/sieve.h"

namespace allot::core {
namespace {

// Work is counted in looks at a node, of about 25 ns each. Those that lead to a start are not counted.
constexpr std::uint64_t kLooksPerSlice = 100'000;
constexpr std::uint64_t kLooksPerGlance = 10'000;
constexpr std::size_t kStartsPerPass = 1000;
// A sweep that costs more is followed by a rest about ten times as long as itself.
constexpr std::uint64_t kLooksWithoutRest = 20'000;
constexpr std::uint64_t kLooksPerMillisecondOfRest = 4000;
constexpr std::size_t kMostNewcomers = 512;
// Predictions change the order all the time. A queue of more shapes follows them less often.
constexpr std::size_t kShapesRankedAlways = 2000;

Rank just_after(Rank rank) {
  rank.place.job = JobId{number(rank.place.job) + 1};
  return rank;
}

// A job that is stopped at its limit takes a moment to go. The next must not lose its place for that.
std::optional<Instant> start_worth_keeping(const Entry& entry, const NodePool& nodes, Instant now) {
  constexpr Minutes kLatest{5};
  if (entry.bookings.empty() || entry.bookings.front().line == Line::preempting) return std::nullopt;
  const Opening& opening = entry.bookings.front().opening;
  const auto is_up = [&](const Slot& slot) { return nodes[slot.node].takes_work(); };
  if (now >= std::min(opening.window.start + kLatest, opening.window.end) ||
      !std::all_of(opening.layout.begin(), opening.layout.end(), is_up))
    return std::nullopt;
  return opening.window.start;
}

}  // namespace

struct Planner::Pass {
  const NodePool& nodes;
  const Hooks& hooks;
  Instant now;
  Examiner examiner;
  Sieve sieve;
  std::size_t starts = 0;
  std::uint64_t counted_from = nodes.looks();
  const Entrant* goal = nullptr;  // at which the sweep ends
  bool met_goal = false;

  [[nodiscard]] std::uint64_t looks() const { return nodes.looks() - counted_from; }
  [[nodiscard]] bool is_spent(std::uint64_t most) const {
    return looks() >= most || starts >= kStartsPerPass;
  }
};

std::uint32_t Planner::priority(const Job& job, Instant now) const {
  const auto promise = queue_.promise(job);
  return latest_->priority(job, now, promise ? &*promise : nullptr);
}

void Planner::rank_by(std::shared_ptr<const Ranking> ranking) {
  latest_ = std::move(ranking);
  reconsider_all();
}

void Planner::insert(const JobPtr& job) {
  const Rank rank = queue_.insert(job);
  if (newcomers_.size() < kMostNewcomers) newcomers_.push_back(rank);
  reconsider_from(rank);
}

void Planner::erase(const Job& job) {
  const Rank rank = queue_.erase(job);
  bookings_.take(rank);
  reconsider_from(rank);
}

void Planner::reconsider_terms() {
  queue_.forget_sketches();
  reconsider_all();
}

void Planner::reconsider_from(Rank rank) {
  if (!is_swept(rank)) return;
  stale_from_ = std::min(stale_from_.value_or(rank), rank);
  wants_glance_ = true;
}

std::optional<Instant> Planner::next_pass() const {
  if (cursor_ || wants_glance_) return Instant{};
  return stale_from_ ? std::optional{rest_.end} : booking_due_;
}

bool Planner::pass(Instant now, const Hooks& hooks) {
  if (booking_due_ && *booking_due_ <= now) {
    booking_due_.reset();
    reconsider_all();
  }
  if (!cursor_ && !stale_from_) return false;
  if (!cursor_ && (now < rest_.start || now >= rest_.end)) {
    begin_sweep(now);
  } else if (wants_glance_) {
    Pass brief = begin_pass(now, hooks);
    glance(brief);
  }
  newcomers_.clear();
  if (!cursor_) return false;
  Pass slice = begin_pass(now, hooks);
  sweep_on(slice);
  sweep_looks_ += slice.looks();
  if (!cursor_) end_sweep(now);
  return !cursor_;
}

Plan Planner::plan() const {
  Plan plan = bookings_.plan();
  plan.ranked_at = queue_.ranked_at();
  return plan;
}

void Planner::adopt(Instant now, const Hooks& hooks, const std::vector<BookedRoom>& rooms) {
  const Examiner examiner{*ground_, bookings_, hooks, now};
  std::map<Rank, Entry> entries;
  for (const BookedRoom& room : rooms) {
    const JobPtr job = hooks.job(room.job);
    if (!job || job->state != JobState::pending || job->wait) continue;
    const Entrant entrant = queue_.entrant_of(job);
    const Entry unbooked{entrant, {Cause::resources, Outlook::not_now}};
    bookings_.book(entries.try_emplace(entrant.rank, unbooked).first->second, examiner.options_of(entrant),
                   room);
  }
  for (auto& [rank, entry] : entries) bookings_.keep(std::move(entry));
  stale_from_.reset();
}

Result<Opening, Rejection> Planner::sweep_to(Instant now, const Hooks& hooks, const JobPtr& job) {
  reconsider_from(queue_.entrant_of(job).rank);
  begin_sweep(now);
  const Entrant goal = queue_.entrant_of(job);
  bool is_its_turn = false;
  while (cursor_) {
    Pass slice = begin_pass(now, hooks);
    slice.goal = &goal;
    sweep_on(slice);
    is_its_turn = slice.met_goal;
  }
  const Entrant entrant = queue_.entrant_of(job);
  stale_from_ = std::min(goal.rank, entrant.rank);
  bookings_.take(entrant.rank);
  Examiner examiner{*ground_, bookings_, hooks, now};
  Options options = examiner.options_of(entrant);
  if (auto room = is_its_turn ? examiner.room_now(*job, options) : std::nullopt) return std::move(*room);
  Entry entry = examiner.make_wait(entrant, options);
  Rejection wait = entry.wait;
  bookings_.keep(std::move(entry));
  return tl::make_unexpected(std::move(wait));
}

Planner::Pass Planner::begin_pass(Instant now, const Hooks& hooks) {
  return {ground_->nodes, hooks, now, {*ground_, bookings_, hooks, now}, {ground_->nodes, now}};
}

void Planner::begin_sweep(Instant now) {
  const std::uint64_t before = ground_->nodes.looks();
  const std::size_t shapes = queue_.leaders().size();
  const bool predictions_are_old =
      shapes <= kShapesRankedAlways || std::chrono::abs(now - queue_.ranked_at()) >= Millis{shapes} / 10;
  const bool ranks_again = latest_ != queue_.ranking() || (latest_->predicts() && predictions_are_old);
  cursor_ = ranks_again ? Rank{} : *stale_from_;
  stale_from_.reset();
  wants_glance_ = false;
  if (!keeps_bookings()) bookings_.discard_from(*cursor_);
  if (ranks_again) {
    queue_.rank_by(latest_, now);
    bookings_.follow(queue_);
  }
  sweep_looks_ = ground_->nodes.looks() - before;
}

void Planner::sweep_on(Pass& pass) {
  Followers followers = followers_from(*cursor_);
  while (!is_past_all_use()) {
    const auto next = take_next(pass, followers);
    if (!next) break;
    cursor_ = next->rank;
    if (pass.is_spent(kLooksPerSlice)) return;
    pass.met_goal = pass.goal != nullptr && next->job == pass.goal->job;
    if (pass.met_goal || (pass.goal != nullptr && next->rank > pass.goal->rank)) break;
    examine(pass, *next, followers);
  }
  cursor_.reset();
}

void Planner::end_sweep(Instant now) {
  const std::uint64_t looks = sweep_looks_ > kLooksWithoutRest ? sweep_looks_ : 0;
  rest_ = {now, now + Millis{looks / kLooksPerMillisecondOfRest}};
  // A booking that stays put may begin at a moment when nothing ends.
  if (keeps_bookings()) booking_due_ = bookings_.first_start_after(now);
}

// Those that are to be examined although they lead no group.
Planner::Followers Planner::followers_from(Rank rank) const {
  Followers followers;
  for (const auto& [own, entry] : bookings_.entries()) {
    if (own >= rank) {
      followers.emplace_hint(followers.end(), own, entry.entrant);
    } else if (!entry.bookings.empty()) {
      const auto next = queue_.follower_of(*entry.entrant.job, *entry.entrant.group);
      if (next && next->rank >= rank) followers.emplace(next->rank, *next);
    }
  }
  return followers;
}

std::optional<Entrant> Planner::take_next(Pass& pass, Followers& followers) const {
  const auto& leaders = queue_.leaders();
  for (auto leader = leaders.lower_bound(*cursor_); leader != leaders.end(); ++leader) {
    const auto& [rank, group] = *leader;
    if (!followers.empty() && followers.begin()->first <= rank) break;
    if (pass.is_spent(kLooksPerSlice) || !is_ruled_out(pass, *group))
      return Entrant{rank, group->leader(), group};
  }
  if (followers.empty()) return std::nullopt;
  return std::move(followers.extract(followers.begin()).mapped());
}

// Nothing further could start or be booked.
bool Planner::is_past_all_use() const {
  if (ground_->rules->preempts() || keeps_bookings()) return false;
  return (policy() == SchedulingPolicy::fcfs || !ground_->nodes.any_cpu_free()) && bookings_.are_all_full();
}

// Whether the group's leader can neither start nor be booked, and has no reason to give but the jobs ahead.
bool Planner::is_ruled_out(Pass& pass, const Group& group) const {
  // A sketch is dear, and of no use while every job may still be booked.
  const auto is_full = [&](const Partition& each) { return bookings_.is_full(each, Line::ordinary); };
  if (std::ranges::none_of(ground_->site().partitions, is_full)) return false;
  const Sketch& sketch = queue_.sketch(group, pass.now);
  if (!sketch.is_plain || !is_full(*sketch.partition)) return false;
  if (!bookings_.is_full(*sketch.partition, Line::overdue) && group.is_overdue(*group.leader(), pass.now))
    return false;
  const Promise* promise = group.promise();
  return !pass.sieve.may_start(
      sketch, promise != nullptr ? std::min<Millis>(promise->stay, sketch.limit) : sketch.limit);
}

void Planner::examine(Pass& pass, const Entrant& entrant, Followers& followers) {
  auto held = bookings_.take(entrant.rank);
  const auto held_from = held ? start_worth_keeping(*held, pass.nodes, pass.now) : std::nullopt;
  Options options =
      pass.examiner.options_of(entrant, std::max(Millis{0}, pass.now - held_from.value_or(pass.now)));
  if (try_start(pass, entrant, options)) return;
  Entry entry = pass.examiner.make_wait(entrant, options);
  cursor_ = just_after(entrant.rank);
  const bool is_booked = !entry.bookings.empty();
  const auto next = is_booked ? queue_.follower_of(*entrant.job, *entrant.group) : std::nullopt;
  if (next && next->rank > entrant.rank) followers.emplace(next->rank, *next);
  const bool is_put_off = is_booked && held_from && entry.bookings.front().opening.window.start > *held_from;
  if (is_put_off) held->wait = entry.wait;
  if (is_booked || entry.wait.cause != Cause::priority) bookings_.keep(std::move(entry));
  if (!is_put_off) return;
  bookings_.take(entrant.rank);
  bookings_.put_back(std::move(*held));
}

bool Planner::try_start(Pass& pass, const Entrant& entrant, const Options& options) {
  const std::uint64_t before = pass.nodes.looks();
  const auto opening = pass.examiner.room_now(*entrant.job, options);
  if (!opening) {
    pass.sieve.note_miss();
    return false;
  }
  pass.hooks.start(entrant.job, *opening);
  pass.sieve.note_start();
  pass.counted_from += pass.nodes.looks() - before;
  ++pass.starts;
  return true;
}

void Planner::glance(Pass& pass) {
  const std::vector<Rank> newcomers = std::exchange(newcomers_, {});
  glance_at_booked(pass);
  // With no backfill, only a sweep can tell whose turn it is.
  if (policy() != SchedulingPolicy::fcfs) {
    glance_at_leaders(pass);
    for (const Rank rank : newcomers) {
      const auto leader = queue_.leaders().find(rank);
      if (leader == queue_.leaders().end() || !is_swept(rank) || bookings_.entries().contains(rank)) continue;
      if (is_ruled_out(pass, *leader->second)) continue;
      const Entrant entrant{rank, leader->second->leader(), leader->second};
      try_start(pass, entrant, pass.examiner.options_of(entrant));
    }
  }
  wants_glance_ = pass.starts >= kStartsPerPass;
}

void Planner::glance_at_booked(Pass& pass) {
  const auto& entries = bookings_.entries();
  for (auto next = entries.begin(); next != entries.end() && !pass.is_spent(kLooksPerGlance);) {
    const auto [rank, is_booked] = std::pair{next->first, !next->second.bookings.empty()};
    if (!is_swept(rank) || !pass.nodes.any_cpu_free()) return;
    const Sketch& sketch = queue_.sketch(*next->second.entrant.group, pass.now);
    pass.nodes.count_looks(1);
    if (!is_booked || (sketch.is_plain && !pass.sieve.has_vacancies_for(sketch))) {
      ++next;
      continue;
    }
    Entry entry = *bookings_.take(rank);
    if (!try_start(pass, entry.entrant, pass.examiner.options_of(entry.entrant)))
      bookings_.put_back(std::move(entry));
    next = entries.upper_bound(rank);
  }
}

void Planner::glance_at_leaders(Pass& pass) {
  const auto& leaders = queue_.leaders();
  auto next = leaders.begin();
  while (next != leaders.end() && is_swept(next->first) && pass.nodes.any_cpu_free() &&
         !pass.is_spent(2 * kLooksPerGlance)) {
    const auto [rank, group] = *next;
    pass.nodes.count_looks(1);
    if (is_ruled_out(pass, *group) || bookings_.entries().contains(rank)) {
      ++next;
      continue;
    }
    const Entrant entrant{rank, group->leader(), group};
    const bool started = try_start(pass, entrant, pass.examiner.options_of(entrant));
    next = started ? leaders.lower_bound(rank) : leaders.upper_bound(rank);
  }
}

}  // namespace allot::core
