#include "overview/queue.h"

#include <algorithm>

namespace allot::overview {
namespace {

auto waiting_key(const Job& job) { return std::tuple{job.user(), job.submission->id, job.id}; }

}  // namespace

void Queue::count(const Job& job, bool is_added) {
  const std::uint64_t tasks = task_count(job);
  const auto change = [&](Load& load) {
    std::uint64_t& sum = job.run ? load.running : load.pending;
    sum = is_added ? sum + tasks : sum - tasks;
  };
  change(load_);
  change(by_user_[job.user()]);
  if (job.run) return change(by_partition_[job.run->partition]);
  for (const std::string& partition : job.request().partitions) change(by_partition_[partition]);
}

void Queue::add(const JobPtr& job) {
  if (job->settled()) return;
  count(*job, true);
  if (job->run) {
    running_.emplace(std::pair{job->run->start, job->id}, job);
  } else {
    waiting_.emplace(waiting_key(*job), job);
  }
}

void Queue::remove(const Job& job) {
  if (job.settled()) return;
  count(job, false);
  if (job.run) {
    running_.erase({job.run->start, job.id});
  } else {
    waiting_.erase(waiting_key(job));
  }
}

const Job* Queue::waiting_of(UserId owner, JobId submission) const {
  const auto found = waiting_.lower_bound({owner, submission, JobId{}});
  const bool is_its = found != waiting_.end() && found->second->submission->id == submission;
  return is_its ? found->second.get() : nullptr;
}

std::vector<JobPtr> Queue::oldest_waiting(std::size_t most) const {
  std::map<std::pair<JobId, JobId>, JobPtr> oldest;
  for (const auto& [user, load] : by_user_) {
    if (load.pending == 0) continue;
    for (auto next = waiting_.lower_bound({user, JobId{}, JobId{}}); next != waiting_.end(); ++next) {
      const auto& [owner, submission, id] = next->first;
      if (owner != user) break;
      const auto added = oldest.emplace(std::pair{submission, id}, next->second).first;
      if (oldest.size() <= most) continue;
      const bool is_too_new = std::next(added) == oldest.end();
      oldest.erase(std::prev(oldest.end()));
      if (is_too_new) break;
    }
  }
  std::vector<JobPtr> jobs;
  jobs.reserve(oldest.size());
  for (auto& [key, job] : oldest) jobs.push_back(std::move(job));
  return jobs;
}

Load Queue::load_in(const std::string& partition) const {
  const auto found = by_partition_.find(partition);
  return found == by_partition_.end() ? Load{} : found->second;
}

Load Queue::load_of(UserId user) const {
  const auto found = by_user_.find(user);
  return found == by_user_.end() ? Load{} : found->second;
}

}  // namespace allot::overview
