// Plays the queue forward on likely run times, to see when each job would start if no others came.
#pragma once

#include "core/forecast/running_jobs.h"
#include "core/queue/planner.h"

namespace allot::core {

// Refers to its arguments, which must not change while it lasts. Its work is bounded, so it may not get to
// the end of a long queue.
class Rehearsal {
 public:
  // Is told of each start, of an array only the first. It may return false to stop there.
  using Witness = std::function<bool(const JobPtr& job, Rank rank, Instant start)>;

  Rehearsal(const Ground& ground, const Planner& planner, const RunningJobs& running, Instant now);

  // Adds a job that is not in the queue. At most one.
  void suppose(const JobPtr& job, Instant not_before);
  void play(const Witness& witness);

  // Whether any job is expected to end otherwise than as planned. If not, a booking is the better forecast.
  [[nodiscard]] bool is_informed() const { return is_informed_; }
  [[nodiscard]] Instant reached() const { return stage_.now(); }

 private:
  // What is left of a group.
  struct Troupe {
    Rank rank;
    std::int64_t cpus = 0;
    const Sketch* sketch = nullptr;
    Stay stay;
    Instant not_before;
    const Group* group = nullptr;  // null for the supposed job
    Group::Jobs::const_iterator next;
    std::uint64_t tasks_started = 0;  // of the next
  };

  void add(Troupe troupe, const Estimate& estimate, const Promise* promise);
  [[nodiscard]] std::optional<Instant> not_before(Rank rank, const Sketch& sketch) const;
  // Says whether to go on.
  bool start_all_that_can(const Witness& witness);
  void move_on(std::size_t place);
  [[nodiscard]] std::optional<Instant> next_moment() const;

  const Ground& ground_;
  const Planner& planner_;
  std::uint64_t last_look_;
  Stage stage_;
  bool is_informed_ = false;
  std::vector<Troupe> troupes_;
  std::vector<Troupe*> order_;
  std::set<Instant> entrances_;
  std::vector<const Partition*> blocked_;
  Group::Jobs supposed_;
  Sketch supposed_sketch_;
};

}  // namespace allot::core
