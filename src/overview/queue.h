// The unfinished jobs, indexed so that a dashboard's questions cost no more for a longer queue.
#pragma once

#include <map>
#include <tuple>

#include "model/watch/overview.h"

namespace allot::overview {

class Queue {
 public:
  // Owner, submission, record.
  using Waiting = std::map<std::tuple<UserId, JobId, JobId>, JobPtr>;
  // By start. They hold nodes, though they may be suspended or completing.
  using Running = std::map<std::pair<Instant, JobId>, JobPtr>;

  // Both pass over a settled job. Requires, for remove(): that very record was added.
  void add(const JobPtr& job);
  void remove(const Job& job);

  [[nodiscard]] const Waiting& waiting() const { return waiting_; }
  [[nodiscard]] const Running& running() const { return running_; }
  // A waiting record of that submission. Null if it has none.
  [[nodiscard]] const Job* waiting_of(UserId owner, JobId submission) const;
  // Up to `most` of those that have waited longest.
  [[nodiscard]] std::vector<JobPtr> oldest_waiting(std::size_t most) const;

  [[nodiscard]] Load load() const { return load_; }
  // A job that waits in several partitions counts in each.
  [[nodiscard]] Load load_in(const std::string& partition) const;
  [[nodiscard]] Load load_of(UserId user) const;

 private:
  void count(const Job& job, bool is_added);

  Waiting waiting_;
  Running running_;
  Load load_;
  std::map<std::string, Load> by_partition_;
  std::map<UserId, Load> by_user_;
};

}  // namespace allot::overview
