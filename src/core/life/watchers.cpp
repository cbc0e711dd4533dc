#include "core/life/watchers.h"

#include <algorithm>
#include <limits>

#include "core/life/families.h"

namespace allot::core {
namespace {

// Above any array index.
constexpr std::uint32_t kWhole = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint32_t kTaskByTask = kWhole - 1;

template <class T>
void set_member(std::set<T>& set, const T& value, bool present) {
  if (present) {
    set.insert(value);
  } else {
    set.erase(value);
  }
}

bool awaits_singleton(const Job& job) {
  const auto& conditions = job.awaited.conditions;
  return job.state == JobState::pending &&
         std::any_of(conditions.begin(), conditions.end(),
                     [](const Condition& each) { return each.kind == Condition::Kind::singleton; });
}

}  // namespace

void Watchers::account(const Job& job, bool present) {
  if (is_finished(job)) return;
  account_name(job, present);
  if (job.state != JobState::pending) return;
  for (const Condition& condition : job.awaited.conditions) {
    if (condition.failed || condition.kind == Condition::Kind::singleton) continue;
    set_member(watches_, {condition.job, condition.task.value_or(kWhole), job.id}, present);
    if (condition.kind == Condition::Kind::after_corresponding && job.array) {
      const std::uint32_t task = task_count(job) == 1 ? job.array->tasks.front() : kTaskByTask;
      set_member(watches_, {condition.job, task, job.id}, present);
    }
  }
}

void Watchers::account_name(const Job& job, bool present) {
  const auto entry = names_.try_emplace({job.user(), job.request().name}).first;
  Namesakes& namesakes = entry->second;
  const Member member{job.submission->id, job.id};
  set_member(namesakes.unfinished, member, present);
  if (job.run) set_member(namesakes.running, member, present);
  if (awaits_singleton(job)) set_member(namesakes.singletons, member, present);
  if (namesakes.unfinished.empty()) names_.erase(entry);
}

std::vector<JobId> Watchers::between(JobId family, std::uint32_t first, std::uint32_t last,
                                     const IndexSet* only) const {
  std::vector<JobId> found;
  for (auto watch = watches_.lower_bound({family, first, JobId{}}); watch != watches_.end(); ++watch) {
    const auto [watched, task, watcher] = *watch;
    if (watched != family || task > last) break;
    if (only == nullptr || only->contains(task)) found.push_back(watcher);
  }
  return found;
}

bool Watchers::any_of_family(JobId family) const {
  const auto watch = watches_.lower_bound({family, 0, JobId{}});
  return watch != watches_.end() && std::get<0>(*watch) == family;
}

std::vector<JobId> Watchers::of_family(JobId family) const { return between(family, 0, kWhole, nullptr); }

std::vector<JobId> Watchers::of_tasks(JobId family, const IndexSet& tasks) const {
  return between(family, tasks.front(), tasks.back(), &tasks);
}

std::vector<JobId> Watchers::task_by_task(JobId family) const {
  return between(family, kTaskByTask, kTaskByTask, nullptr);
}

bool Watchers::has_name_to_itself(const Job& job) const {
  const Namesakes& namesakes = names_.at({job.user(), job.request().name});
  const JobId family = job.submission->id;
  const auto& running = namesakes.running;
  return namesakes.unfinished.begin()->first == family &&
         (running.empty() || (running.begin()->first == family && running.rbegin()->first == family));
}

std::vector<JobId> Watchers::next_of_name(const Job& job) const {
  std::vector<JobId> next;
  const auto entry = names_.find({job.user(), job.request().name});
  if (entry == names_.end()) return next;
  for (const auto& [family, record] : entry->second.singletons) {
    if (family != entry->second.unfinished.begin()->first) break;
    next.push_back(record);
  }
  return next;
}

}  // namespace allot::core
