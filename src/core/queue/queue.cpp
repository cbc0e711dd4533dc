#include "core/queue/queue.h"

#include <cmath>

#include "base/check.h"

namespace allot::core {
namespace {

// What these cost, in looks at a node.
constexpr std::size_t kLooksToRank = 8;
constexpr std::size_t kLooksToEstimate = 16;
constexpr std::size_t kLooksToSketch = 128;

constexpr std::size_t kPromisesAtOnce = 2000;

}  // namespace

Queue::Queue(const Ground& ground, std::shared_ptr<const Ranking> ranking)
    : ground_(&ground), ranking_(std::move(ranking)), ranked_at_(ranking_->as_of()) {}

void Queue::rank_by(std::shared_ptr<const Ranking> ranking, Instant now) {
  ranking_ = std::move(ranking);
  ranked_at_ = now;
  ground_->nodes.count_looks(kLooksToRank * leaders_.size());
  if (ranking_->predicts()) renew_promises();
  // The order changes little, so each mostly belongs at the end.
  Leaders old = std::exchange(leaders_, {});
  while (!old.empty()) {
    auto leader = old.extract(old.begin());
    Group& group = *leader.mapped();
    if (group.promise_) group.promise_->patience = patience_;
    leader.key() = group.rank_ = rank(*group.leader(), group);
    leaders_.insert(leaders_.end(), std::move(leader));
  }
}

// Those at the head of the queue, and about as many of the rest in turn.
void Queue::renew_promises() {
  const std::size_t one_in = (leaders_.size() / kPromisesAtOnce) + 1;
  double work = 0;
  std::size_t place = 0;
  ++rounds_;
  for (const auto& [rank, group] : leaders_) {
    ++place;
    if (place <= kPromisesAtOnce || (place + rounds_) % one_in == 0) renew_promise(*group);
    work += group->promise_->cpu_seconds * static_cast<double>(group->tasks_);
  }
  const double backlog_s =
      std::min<double>(work / std::max(1.0, ranking_->cpus()), Seconds{kPlanningHorizon}.count());
  patience_ = patience_of(ground_->habits, Seconds{std::llround(backlog_s)});
}

void Queue::renew_promise(Group& group) const {
  if (!ranking_->predicts()) return;
  group.promise_ = promise_of(*group.leader(), estimate(group), patience_);
  group.trial_ = group.jobs_.begin()->first;
  group.untried_ = group.running_ == 0 ? group.tasks_ : 1;
}

void Queue::add_leader(Group& group) {
  group.rank_ = rank(*group.leader(), group);
  leaders_.emplace(group.rank_, &group);
}

void Queue::drop_if_unused(Groups::iterator group) {
  if (group->second.jobs_.empty() && group->second.running_ == 0) groups_.erase(group);
}

Rank Queue::insert(const JobPtr& job) {
  Group& group = groups_[Shape{*job}];
  const bool was_empty = group.jobs_.empty();
  group.tasks_ += task_count(*job);
  group.jobs_.emplace_hint(group.jobs_.end(), ranking_->place(*job), job);
  if (group.leader() != job) return rank(*job, group);
  if (was_empty) renew_promise(group);
  if (!was_empty) leaders_.erase(group.rank_);
  add_leader(group);
  return group.rank_;
}

Rank Queue::erase(const Job& job) {
  const auto found = groups_.find(Shape{job});
  ALLOT_CHECK(found != groups_.end());
  Group& group = found->second;
  const bool led = group.leader().get() == &job;
  const Rank own = led ? group.rank_ : rank(job, group);
  group.tasks_ -= task_count(job);
  group.jobs_.erase(own.place);
  if (led) leaders_.erase(own);
  if (led && !group.jobs_.empty()) add_leader(group);
  drop_if_unused(found);
  return own;
}

void Queue::count_running(const Job& job, bool counted) {
  if (!ranking_->predicts()) return;
  const auto group = groups_.try_emplace(Shape{job}).first;
  group->second.running_ += counted ? 1 : -1;
  drop_if_unused(group);
}

Rank Queue::rank(const Job& job, const Group& group) const {
  if (group.untried_ == 1 || ranking_->place(job) != group.trial_)
    return ranking_->rank(job, ranked_at_, group.promise());
  const Promise trial = group.promise_->as_trial_for(group.untried_);
  return ranking_->rank(job, ranked_at_, &trial);
}

Entrant Queue::entrant_of(const JobPtr& job) const {
  const Group& group = groups_.at(Shape{*job});
  return {group.leader() == job ? group.rank_ : rank(*job, group), job, &group};
}

std::optional<Entrant> Queue::follower_of(const Job& job, const Group& group) const {
  const auto follower = group.jobs_.upper_bound(ranking_->place(job));
  if (follower == group.jobs_.end()) return std::nullopt;
  return Entrant{rank(*follower->second, group), follower->second, &group};
}

std::optional<Promise> Queue::promise(const Job& job) const {
  if (!ranking_->predicts()) return std::nullopt;
  const auto group = groups_.find(Shape{job});
  if (group != groups_.end() && !group->second.jobs_.empty()) return group->second.promise_;
  return promise_of(job, ground_->habits.expect(job), patience_);
}

std::map<Shape, Promise> Queue::promises() const {
  std::map<Shape, Promise> all;
  if (!ranking_->predicts()) return all;
  for (const auto& [rank, group] : leaders_) {
    if (all.size() == kPromisesAtOnce) break;
    all.emplace(Shape{*group->leader()}, *group->promise_);
  }
  ground_->nodes.count_looks(kLooksToRank * all.size());
  return all;
}

const Estimate& Queue::estimate(const Group& group) const {
  const Job& leader = *group.leader();
  const std::pair source{leader.id, ground_->habits.revision(leader.user())};
  if (std::exchange(group.estimated_for_, source) != source) {
    group.estimate_ = ground_->habits.expect(leader);
    ground_->nodes.count_looks(kLooksToEstimate);
  }
  return group.estimate_;
}

const Sketch& Queue::sketch(const Group& group, Instant now) const {
  if (std::exchange(group.sketched_at_, sketches_revision_) != sketches_revision_) {
    group.sketch_ = sketch_of(*ground_, *group.leader(), now);
    ground_->nodes.count_looks(kLooksToSketch);
  }
  return group.sketch_;
}

}  // namespace allot::core
