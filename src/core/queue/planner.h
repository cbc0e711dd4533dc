// Decides which waiting jobs start: in order of rank, with backfill and preemption.
//
// A job that cannot start is booked on the timelines, up to a fixed depth for each partition, and later jobs
// start only where they delay none of those. The plan is kept between passes. A change discards it only from
// the changed job's rank on, so a submission at the end of a long queue costs one look at that job.
#pragma once

#include "core/queue/plan.h"
#include "core/queue/victims.h"

namespace allot::core {

class Planner {
 public:
  struct Hooks {
    JobLookup job;
    // How many of the record's tasks its array's throttle lets start.
    std::function<std::uint64_t(const Job&)> startable_tasks;
    // Must take the job, or its first task, out of the queue, and acquire the opening's resources.
    std::function<void(const JobPtr&, const Opening&)> start;
    // Must end the victim's stay by the end of its grace.
    std::function<void(const Victim&, const Job& by)> preempt;
  };

  // Refers to the ground, which must outlive it and keep its rules meanwhile.
  Planner(Ground& ground, std::shared_ptr<const Ranking> ranking)
      : ground_(&ground), queue_(std::move(ranking)) {}

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] const Ranking& ranking() const { return *queue_.ranking(); }
  void rank_by(std::shared_ptr<const Ranking> ranking);

  void insert(const JobPtr& job);
  void erase(const Job& job);
  // Resources came free, or a node came or went.
  void reconsider_all() { reconsider_from(Rank{}); }

  [[nodiscard]] bool wants_pass() const { return stale_from_.has_value(); }
  // Does a bounded amount of work, and may leave wants_pass() true.
  void pass(Instant now, const Hooks& hooks);
  [[nodiscard]] Plan plan() const;

 private:
  // Each has a depth of its own, so that jobs which wait for a night, a maintenance or a limit do not
  // leave today's without a booking.
  enum class Line : std::uint8_t { ordinary, deferred, preempting };
  struct Booking {
    Opening opening;
    Line line = Line::ordinary;
    Tallies::Keys tallies;
    Claim claim;
  };
  struct Entry {
    JobPtr job;
    Rejection wait;
    std::vector<Booking> bookings;  // several only for an array whose tasks preempt
  };
  using Followers = std::map<Rank, JobPtr>;

  void reconsider_from(Rank rank);
  [[nodiscard]] Followers discard_from(Rank rank);
  [[nodiscard]] JobPtr take_next(Rank cursor, Followers& followers) const;
  [[nodiscard]] bool is_past_all_use() const;
  // Says whether it started the job.
  bool examine(const JobPtr& job, Instant now, const Hooks& hooks, Followers& followers);
  [[nodiscard]] bool is_sooner_by_waiting(const Job& job, const Options& options, const Opening& opening,
                                          Instant now) const;
  [[nodiscard]] Entry make_wait(const JobPtr& job, Options& options, Instant now, const Hooks& hooks);
  [[nodiscard]] bool is_next(const Options& options, const std::string& partition, Instant now) const;
  void book_by_preemption(Entry& entry, const Options& options, Instant now, const Hooks& hooks);
  void book(Entry& entry, const Options& options, Opening opening, Line line);
  void count(const Booking& booking, bool booked);
  [[nodiscard]] std::size_t depth(const std::string& partition, Line line) const;

  Ground* ground_;
  Queue queue_;
  std::map<Rank, Entry> entries_;
  std::map<std::pair<std::string, Line>, std::size_t> depths_;
  std::optional<Rank> stale_from_;
  std::optional<Rank> gave_way_at_;  // where the last pass had examined all that it may
  unsigned setbacks_ = 0;
  std::optional<Rank> starting_;  // the job whose start is changing the queue under a pass
};

}  // namespace allot::core
