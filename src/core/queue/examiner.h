// Decides about one job at a time: where it starts now, or else why it waits and what is booked for it.
#pragma once

#include "core/queue/bookings.h"
#include "core/queue/victims.h"

namespace allot::core {

// How the planner reaches the jobs' records.
struct Hooks {
  JobLookup job;
  // How many of the record's tasks its array's throttle lets start.
  std::function<std::uint64_t(const Job&)> startable_tasks;
  // Must take the job, or its first task, out of the queue, and acquire the opening's resources.
  std::function<void(const JobPtr&, const Opening&)> start;
  // Must end the victim's stay by the end of its grace.
  std::function<void(const Victim&, const Job& by)> preempt;
};

// Good for one pass. Refers to its arguments.
class Examiner {
 public:
  Examiner(Ground& ground, Bookings& bookings, const Hooks& hooks, Instant now)
      : ground_(ground), bookings_(bookings), hooks_(hooks), now_(now) {}

  // These require that nothing is booked for the job.
  [[nodiscard]] Options options_of(const Entrant& entrant, Millis lateness = Millis{0}) const;
  [[nodiscard]] std::optional<Opening> room_now(const Job& job, const Options& options) const;
  // Books it if its line has room, and may preempt for it. The entry must be kept if it has bookings.
  [[nodiscard]] Entry make_wait(const Entrant& entrant, Options& options);

 private:
  [[nodiscard]] std::optional<Opening> guarantee_for(const Entrant& entrant) const;
  [[nodiscard]] bool is_sooner_by_waiting(const Job& job, const Options& options,
                                          const Opening& opening) const;
  [[nodiscard]] bool is_next(const Options& options, const Partition& partition) const;
  void book_by_preemption(Entry& entry, const Options& options);

  Ground& ground_;
  Bookings& bookings_;
  const Hooks& hooks_;
  Instant now_;
};

}  // namespace allot::core
