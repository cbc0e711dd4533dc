// Picks one page of a user's jobs out of the lines that are offered in order.
#pragma once

#include "overview/lines.h"

namespace allot::overview {

inline constexpr std::size_t kJobsOnAPage = 50;

[[nodiscard]] Stage stage_of(SlurmState state);

class Listing {
 public:
  explicit Listing(AskJobs asked);

  // Of a job's own record, or of any record of an array: whether its line can pass the search.
  [[nodiscard]] bool may_want(const Job& job) const;
  // Requires: may_want().
  void offer(JobLine line);

  [[nodiscard]] bool is_full() const { return list_.more; }
  [[nodiscard]] JobList take(Load load) &&;

 private:
  AskJobs asked_;
  std::uint32_t passed_ = 0;
  JobList list_;
};

// The line of a job, or of a whole array, from the latest attempt of each of its records.
// Requires: there are some, all of one submission.
[[nodiscard]] JobView view_of_family(const std::vector<JobPtr>& records, const Informant& informant);

// One task, of a record that may stand for several. Requires: it has that task.
[[nodiscard]] Job task_of(Job job, std::uint32_t task);

}  // namespace allot::overview
