// A family is all that came of one submission: a job, or the tasks of an array. It remembers how each task
// ended for longer than the tasks' records are kept, so that dependencies can be judged.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/life/before/fates.h"

namespace allot::core {

// Nothing more will happen to the job: it has settled, and is not on its way back to the queue.
[[nodiscard]] inline bool is_finished(const Job& job) { return job.settled() && !job.outcome->requeue; }

// The tasks that a record stands for. A job that is not an array is task 0.
[[nodiscard]] IndexSet tasks_of(const Job& job);

class Family {
 public:
  // Call these as a record comes and goes. Replacing one is remove() and then add().
  void add(const JobPtr& job);
  void remove(const Job& job);
  // A finished record is being replaced by one that will run again.
  void reopen(const Job& job) { fates_.reopen(job.id, tasks_of(job)); }

  [[nodiscard]] bool is_array() const { return is_array_; }
  [[nodiscard]] bool has_records() const { return !singles_.empty() || !groups_.empty(); }
  // The records that may hold any of `tasks`, or all records.
  [[nodiscard]] std::vector<JobId> records(const std::optional<IndexSet>& tasks) const;

  [[nodiscard]] std::uint64_t running() const { return running_; }
  // Every task has started, or was cancelled before it could.
  [[nodiscard]] bool all_begun() const { return pending_ == 0; }
  [[nodiscard]] Instant last_begun() const { return last_begun_; }
  // Of the whole: open until every task has finished, then failed if any did.
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] Verdict verdict(std::uint32_t task) const { return fates_.verdict(task); }
  // A finished task with the worst ending.
  [[nodiscard]] JobPtr worst() const { return fates_.worst(); }

 private:
  void count(const Job& job, std::int64_t sign);

  std::map<std::uint32_t, JobId> singles_;  // records of one task, by task
  std::set<JobId> groups_;                  // records of several
  Fates fates_;
  Instant last_begun_;
  std::uint64_t pending_ = 0;  // these three count records
  std::uint64_t running_ = 0;
  std::uint64_t unfinished_ = 0;
  bool is_array_ = false;
};

}  // namespace allot::core
