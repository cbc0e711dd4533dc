// Decides which waiting jobs start: in order of rank, with backfill and preemption.
//
// A sweep goes down the queue. A job that cannot start is booked on the timelines, up to a depth for each
// partition that the policy sets, and later jobs start only where they delay none of those. The plan is kept.
// A change outdates it only from the changed job's rank on, so a submission at the end of a long queue costs
// one look at that job.
//
// On a large cluster a sweep is long. It is then made in slices, between which requests are served, and is
// followed by a rest in proportion to its cost. Meanwhile a change gets a glance, which starts what it can of
// the first jobs and the newest around the bookings that there are.
#pragma once

#include "core/queue/examiner.h"

namespace allot::core {

class Sieve;

class Planner {
 public:
  // Refers to the ground, which must outlive it and keep its rules meanwhile.
  Planner(Ground& ground, std::shared_ptr<const Ranking> ranking)
      : ground_(&ground), queue_(ground, ranking), bookings_(ground), latest_(std::move(ranking)) {}

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] const Bookings& bookings() const { return bookings_; }
  [[nodiscard]] Plan plan() const;
  [[nodiscard]] const std::shared_ptr<const Ranking>& ranking() const { return latest_; }
  [[nodiscard]] std::uint32_t priority(const Job& job, Instant now) const;
  // It takes effect with the next sweep.
  void rank_by(std::shared_ptr<const Ranking> ranking);

  void insert(const JobPtr& job);
  void erase(const Job& job);
  void count_running(const Job& job, bool counted) { queue_.count_running(job, counted); }
  // Resources came free.
  void reconsider_all() { reconsider_from(Rank{}); }
  // A node came or went, or somebody's groups have changed.
  void reconsider_terms();

  // When pass() next has something to do. It may be in the past.
  [[nodiscard]] std::optional<Instant> next_pass() const;
  // Does a bounded amount of work. Says whether it has finished a sweep, and so the plan is whole.
  bool pass(Instant now, const Hooks& hooks);

  // These two are for a copy of the plan.
  // Takes the rooms for the result of a whole sweep. Passes over those of absent jobs.
  void adopt(Instant now, const Hooks& hooks, const std::vector<BookedRoom>& rooms);
  // Sweeps up to a job of the queue, and no further. Gives the room in which it would then start, without
  // starting it, or why it would wait.
  [[nodiscard]] Result<Opening, Rejection> sweep_to(Instant now, const Hooks& hooks, const JobPtr& job);

 private:
  struct Pass;
  using Followers = std::map<Rank, Entrant>;

  [[nodiscard]] SchedulingPolicy policy() const { return ground_->site().policy; }
  // Under this policy a job gives up its booking only for one that is no later.
  [[nodiscard]] bool keeps_bookings() const { return policy() == SchedulingPolicy::conservative; }
  void reconsider_from(Rank rank);

  [[nodiscard]] Pass begin_pass(Instant now, const Hooks& hooks);
  void begin_sweep(Instant now);
  void sweep_on(Pass& pass);
  void end_sweep(Instant now);
  [[nodiscard]] Followers followers_from(Rank rank) const;
  [[nodiscard]] std::optional<Entrant> take_next(Pass& pass, Followers& followers) const;
  [[nodiscard]] bool is_past_all_use() const;
  [[nodiscard]] bool is_ruled_out(Pass& pass, const Group& group) const;
  void examine(Pass& pass, const Entrant& entrant, Followers& followers);

  void glance(Pass& pass);
  void glance_at_booked(Pass& pass);
  void glance_at_leaders(Pass& pass);
  [[nodiscard]] bool is_swept(Rank rank) const { return !cursor_ || rank < *cursor_; }
  // Says whether it started the job.
  bool try_start(Pass& pass, const Entrant& entrant, const Options& options);

  Ground* ground_;
  Queue queue_;
  Bookings bookings_;
  std::shared_ptr<const Ranking> latest_;

  std::optional<Rank> stale_from_;  // for the next sweep
  std::optional<Rank> cursor_;      // of the sweep that is under way
  std::uint64_t sweep_looks_ = 0;
  Window rest_;
  std::optional<Instant> booking_due_;
  bool wants_glance_ = false;
  std::vector<Rank> newcomers_;  // since the last pass
};

}  // namespace allot::core
