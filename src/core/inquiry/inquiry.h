// A copy of a cluster's plan, made from a snapshot, on which changes can be tried. It runs the controller's
// own planner, so what starts here would start there. One thread at a time may use it.
#pragma once

#include <memory>

#include "base/result.h"
#include "core/inquiry/facts.h"
#include "model/job/change.h"

namespace allot::core {

struct State;

// A job that is held, or waits for a time or for other jobs, is not in the queue yet.
[[nodiscard]] bool keeps_out_of_queue(Cause cause);

class Inquiry {
 public:
  enum class Foresee : std::uint8_t { only_now, later_too };
  // Another scheduler's are each in JobRequest::priority, and their factors in the snapshot's rows.
  enum class Priorities : std::uint8_t { own, as_told };

  // Refers to the snapshot, which must outlive it.
  explicit Inquiry(const Snapshot& snapshot, Priorities priorities = Priorities::own);
  ~Inquiry();

  // These require that the job is one of the snapshot's, and pending.
  [[nodiscard]] std::vector<NodeCount> count_nodes(JobId id);
  // In order of rank. Empty for a job that is not in the queue.
  [[nodiscard]] std::vector<Rival> rivals(JobId id);
  // The running jobs that count against the limit or the licence for which it waits.
  [[nodiscard]] std::vector<JobPtr> users_of(JobId id, const Rejection& limit);
  // Whether its owner could make the update.
  [[nodiscard]] bool admits(JobId id, const change::Update& update);
  // Requires also: they could.
  [[nodiscard]] Submission updated(JobId id, const change::Update& update);
  // As if its owner made the update, and nothing kept it out of the queue. Fails if they could not, or only
  // as an administrator.
  [[nodiscard]] Result<Chance, Rejection> suppose(JobId id, const change::Update& update, Foresee foresee);

  // The work so far, in looks at a node: see planner.cpp.
  [[nodiscard]] std::uint64_t looks() const;

 private:
  // As the snapshot has it. A trial that has started or preempted other jobs leaves it to be made again.
  [[nodiscard]] State& state();

  const Snapshot& snapshot_;
  Priorities priorities_;
  std::unique_ptr<State> state_;
  std::uint64_t earlier_looks_ = 0;
};

}  // namespace allot::core
