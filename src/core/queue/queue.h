// The jobs that wait only for resources, in order of rank, grouped by shape.
//
// Jobs of one shape fit or fail alike, so a pass looks at the first of each group and, when that one must
// wait, never at the thousands behind it. They also keep their order as fair share changes, so only the
// groups' leaders are ever ranked again.
#pragma once

#include <map>

#include "core/policy/ranking.h"
#include "core/queue/shape.h"
#include "core/queue/sketch.h"
#include "model/journal.h"

namespace allot::core {

class Group {
 public:
  using Jobs = std::map<Place, JobPtr>;

  [[nodiscard]] const Jobs& jobs() const { return jobs_; }
  [[nodiscard]] const JobPtr& leader() const { return jobs_.begin()->second; }
  // Null unless the policy predicts. It is the leader's, as of the last ranking.
  [[nodiscard]] const Promise* promise() const { return promise_ ? &*promise_ : nullptr; }
  [[nodiscard]] bool is_overdue(const Job& job, Instant now) const {
    return promise_ && now - job.eligible.value_or(now) >= promise_->patience;
  }

 private:
  friend class Queue;

  Jobs jobs_;
  std::uint64_t tasks_ = 0;
  std::uint64_t running_ = 0;  // counted only if the policy predicts; the group may then have no jobs
  std::optional<Promise> promise_;
  Place trial_;  // the job that stands for `untried_` others
  std::uint64_t untried_ = 1;
  Rank rank_;  // the leader's

  // Made when they are first asked for, each with what it was made from.
  mutable Sketch sketch_;
  mutable std::uint64_t sketched_at_ = 0;
  mutable Estimate estimate_;
  mutable std::pair<JobId, std::uint64_t> estimated_for_;
};

// A job in the queue. Valid until it leaves, or the queue is ranked again.
struct Entrant {
  Rank rank;
  JobPtr job;
  const Group* group = nullptr;
};

class Queue {
 public:
  using Leaders = std::map<Rank, Group*>;

  // Refers to the ground, which must outlive it and keep its rules meanwhile.
  Queue(const Ground& ground, std::shared_ptr<const Ranking> ranking);

  [[nodiscard]] const std::shared_ptr<const Ranking>& ranking() const { return ranking_; }
  [[nodiscard]] Instant ranked_at() const { return ranked_at_; }
  // Requires: it is by the same rules as the last.
  void rank_by(std::shared_ptr<const Ranking> ranking, Instant now);

  // These two give the job's rank. Erasing requires that this very record was inserted.
  Rank insert(const JobPtr& job);
  Rank erase(const Job& job);
  void count_running(const Job& job, bool counted);

  [[nodiscard]] const Leaders& leaders() const { return leaders_; }
  [[nodiscard]] Rank rank(const Job& job, const Group& group) const;
  // Requires: the job is in the queue.
  [[nodiscard]] Entrant entrant_of(const JobPtr& job) const;
  // The first job of the same shape that ranks after this one.
  [[nodiscard]] std::optional<Entrant> follower_of(const Job& job, const Group& group) const;

  // For a job that need not be in the queue. Nothing unless the policy predicts.
  [[nodiscard]] std::optional<Promise> promise(const Job& job) const;
  // Of the first groups.
  [[nodiscard]] std::map<Shape, Promise> promises() const;
  // These two require a group with jobs.
  [[nodiscard]] const Estimate& estimate(const Group& group) const;
  [[nodiscard]] const Sketch& sketch(const Group& group, Instant now) const;
  void forget_sketches() { ++sketches_revision_; }

 private:
  using Groups = std::map<Shape, Group>;

  void renew_promises();
  void renew_promise(Group& group) const;
  void add_leader(Group& group);
  void drop_if_unused(Groups::iterator group);

  const Ground* ground_;
  std::shared_ptr<const Ranking> ranking_;
  Instant ranked_at_;
  Seconds patience_ = patience_of(ground_->habits, Seconds{0});
  std::size_t rounds_ = 0;
  Groups groups_;
  Leaders leaders_;
  std::uint64_t sketches_revision_ = 1;
};

}  // namespace allot::core
