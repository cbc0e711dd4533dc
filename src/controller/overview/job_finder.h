// Finds a user's jobs, an array's tasks or one job, in the view where it can and otherwise in the store.
#pragma once

#include "controller/reading/view.h"
#include "overview/listing.h"
#include "store/job_lists.h"

namespace allot::controller {

// Good for one question. It refers to the view and the lists.
class JobFinder {
 public:
  JobFinder(View& view, store::JobLists& lists, Instant now);

  // It adds to `gaps` if it has given up a search.
  [[nodiscard]] Result<overview::JobList> list(const overview::AskJobs& asked,
                                               std::vector<std::string>& gaps);
  [[nodiscard]] Result<std::optional<overview::JobView>> find(const JobSelector& selector);

 private:
  // Of the job, or of the whole array that it is a record of.
  [[nodiscard]] Result<overview::JobView> view_of_submission(const Job& job);
  [[nodiscard]] Result<overview::ArrayTally> count_tasks(JobId array);
  // Requires: the stage is `waiting` or `running`. One record of each such submission, newest first.
  [[nodiscard]] std::vector<JobPtr> unfinished(const overview::AskJobs& asked);

  View& view_;
  store::JobLists& lists_;
  Instant now_;
  overview::Informant informant_;
};

}  // namespace allot::controller
