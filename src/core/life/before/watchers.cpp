#include "core/life/before/watchers.h"

#include <algorithm>
#include <limits>

#include "core/life/before/families.h"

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

void Watchers::replace(const Job* before, const Job& after) {
  const Job* old = before != nullptr && !is_finished(*before) ? before : nullptr;
  const Job* next = is_finished(after) ? nullptr : &after;
  if (old != nullptr) account_conditions(*old, false);
  if (next != nullptr) account_conditions(*next, true);
  if (old != nullptr && next != nullptr && old->request().name != next->request().name)
    account_name(std::exchange(old, nullptr), nullptr);
  if (old != nullptr || next != nullptr) account_name(old, next);
}

void Watchers::account_conditions(const Job& job, bool present) {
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

// Either may be null. Both are of one name.
void Watchers::account_name(const Job* before, const Job* after) {
  const Job& job = after != nullptr ? *after : *before;
  const auto entry = names_.try_emplace({job.user(), job.request().name}).first;
  Namesakes& namesakes = entry->second;
  const auto update = [&](std::set<Member>& set, auto belongs) {
    const bool present = after != nullptr && belongs(*after);
    if (present != (before != nullptr && belongs(*before)))
      set_member(set, {job.submission->id, job.id}, present);
  };
  update(namesakes.unfinished, [](const Job& /*any*/) { return true; });
  update(namesakes.running, [](const Job& each) { return each.run.has_value(); });
  update(namesakes.singletons, awaits_singleton);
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
