#include "core/life/before/families.h"

#include <algorithm>

namespace allot::core {

IndexSet tasks_of(const Job& job) { return job.array ? job.array->tasks : IndexSet::range(0, 0); }

void Family::add(const JobPtr& job) {
  is_array_ = job->array.has_value();
  if (task_count(*job) == 1) {
    singles_[job->array ? job->array->tasks.front() : 0] = job->id;
  } else {
    groups_.insert(job->id);
  }
  count(*job, 1);
  if (job->state != JobState::pending) {
    last_begun_ = std::max(last_begun_, job->run ? job->run->start : job->outcome->time);
  }
  if (is_finished(*job)) fates_.close(job, tasks_of(*job));
}

void Family::remove(const Job& job) {
  if (groups_.erase(job.id) == 0) singles_.erase(job.array ? job.array->tasks.front() : 0);
  count(job, -1);
}

void Family::count(const Job& job, std::int64_t sign) {
  const auto change = static_cast<std::uint64_t>(sign);
  if (job.state == JobState::pending) pending_ += change;
  if (job.run && !job.settled()) running_ += change;
  if (!is_finished(job)) unfinished_ += change;
}

std::vector<JobId> Family::records(const std::optional<IndexSet>& tasks) const {
  std::vector<JobId> found;
  if (tasks && tasks->empty()) return found;
  found.assign(groups_.begin(), groups_.end());
  const auto last = tasks ? singles_.upper_bound(tasks->back()) : singles_.end();
  for (auto single = singles_.lower_bound(tasks ? tasks->front() : 0); single != last; ++single) {
    if (!tasks || tasks->contains(single->first)) found.push_back(single->second);
  }
  return found;
}

Verdict Family::verdict() const {
  if (unfinished_ > 0) return Verdict::open;
  return fates_.any_failed() ? Verdict::failed : Verdict::succeeded;
}

}  // namespace allot::core
