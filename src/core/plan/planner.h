// Decides which waiting jobs start: in order of priority, with backfill.
//
// A job that cannot start gets a reservation on the timelines, up to a fixed depth, and later jobs start only
// where they delay none of those. The plan is kept between passes. A change discards it only from the changed
// job's rank on, so a submission at the end of a long queue costs one look at that job.
#pragma once

#include <functional>

#include "core/plan/openings.h"
#include "core/plan/queue.h"

namespace allot::core {

// What the last pass made of a job that it could not start.
struct Prospect {
  Rejection wait;
  std::optional<Forecast> forecast;
};

// An eligible job that is not in the plan waits for those ahead of it: Cause::priority.
using Plan = std::map<JobId, Prospect>;

class Planner {
 public:
  struct Hooks {
    // A reason besides resources for which the job, and all of its shape, cannot start now.
    std::function<std::optional<Rejection>(const Job&)> obstacle;
    // Must take the job, or its first task, out of the queue, and acquire the opening's resources.
    std::function<void(const JobPtr&, const Opening&)> start;
  };

  // Refers to both, which must outlive it.
  Planner(const Site& site, NodePool& nodes) : site_(site), nodes_(nodes) {}

  void insert(const JobPtr& job);
  void erase(const Job& job);
  // Resources came free, or a node came or went.
  void reconsider_all() { reconsider_from(Rank{}); }

  [[nodiscard]] bool wants_pass() const { return stale_from_.has_value(); }
  // Does a bounded amount of work, and may leave wants_pass() true.
  void pass(Instant now, const Hooks& hooks);
  [[nodiscard]] Plan plan() const;

 private:
  struct Entry {
    JobPtr job;
    Rejection wait;
    std::optional<Opening> reservation;
  };
  using Followers = std::map<Rank, JobPtr>;

  void reconsider_from(Rank rank);
  [[nodiscard]] Followers discard_from(Rank rank);
  [[nodiscard]] JobPtr take_next(Rank cursor, Followers& followers) const;
  void make_wait(const JobPtr& job, std::optional<Rejection> obstacle, Instant now, Followers& followers);
  [[nodiscard]] Entry reserve(const JobPtr& job, Instant now);
  void book(const Opening& opening, bool booked);

  const Site& site_;
  NodePool& nodes_;
  Queue queue_;
  std::map<Rank, Entry> entries_;
  std::size_t reservations_ = 0;
  std::optional<Rank> stale_from_;
  std::optional<Rank> starting_;  // the job whose start is changing the queue under a pass
};

}  // namespace allot::core
