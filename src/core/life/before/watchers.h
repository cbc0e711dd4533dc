// Which waiting jobs must be looked at again when another job starts or ends.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "model/job/job.h"

namespace allot::core {

class Watchers {
 public:
  // Call this as a record comes or changes. A finished one may go without a word.
  void replace(const Job* before, const Job& after);

  [[nodiscard]] bool any_of_family(JobId family) const;
  // Those that wait for the family or any task of it.
  [[nodiscard]] std::vector<JobId> of_family(JobId family) const;
  // Those that wait for one of these tasks.
  [[nodiscard]] std::vector<JobId> of_tasks(JobId family, const IndexSet& tasks) const;
  // Groups of array tasks, each task of which waits for the family's task of the same index.
  [[nodiscard]] std::vector<JobId> task_by_task(JobId family) const;

  // For `singleton`: no earlier job of this user and name is unfinished, and none is running.
  [[nodiscard]] bool has_name_to_itself(const Job& job) const;
  // Those waiting on `singleton` whose turn it may be, now that `job` has changed.
  [[nodiscard]] std::vector<JobId> next_of_name(const Job& job) const;

 private:
  using Watch = std::tuple<JobId, std::uint32_t, JobId>;  // family, task or one of the marks, watcher
  using Member = std::pair<JobId, JobId>;                 // family, record

  struct Namesakes {
    std::set<Member> unfinished;
    std::set<Member> running;
    std::set<Member> singletons;
  };

  void account_conditions(const Job& job, bool present);
  void account_name(const Job* before, const Job* after);
  [[nodiscard]] std::vector<JobId> between(JobId family, std::uint32_t first, std::uint32_t last,
                                           const IndexSet* only) const;

  std::set<Watch> watches_;
  std::map<std::pair<UserId, std::string>, Namesakes> names_;
};

}  // namespace allot::core
