#include "core/life/before/dependencies.h"

#include <algorithm>

#include "core/life/records.h"

namespace allot::core {
namespace {

using Kind = Condition::Kind;

struct Standing {
  Verdict verdict = Verdict::open;
  std::optional<Instant> until;
};

JobPtr record_of_task(const State& state, JobId family, std::uint32_t task) {
  const auto records = select(state, {family, IndexSet::range(task, task)});
  return records.empty() ? nullptr : records.front();
}

// A task that the array never had is judged as the array is.
Verdict verdict_of(const Family& family, std::optional<std::uint32_t> task) {
  const Verdict own = task && family.is_array() ? family.verdict(*task) : Verdict::open;
  return own != Verdict::open ? own : family.verdict();
}

std::optional<Instant> begun_at(const State& state, const Family& family, const Condition& condition) {
  if (const JobPtr task = condition.task ? record_of_task(state, condition.job, *condition.task) : nullptr) {
    if (task->state == JobState::pending) return std::nullopt;
    return task->run ? task->run->start : task->outcome->time;
  }
  const bool begun = family.all_begun() || verdict_of(family, condition.task) != Verdict::open;
  return begun ? std::optional{family.last_begun()} : std::nullopt;
}

Standing after_start(const State& state, const Family& family, const Condition& condition) {
  const auto begun = begun_at(state, family, condition);
  if (!begun) return {};
  const Instant until = *begun + condition.delay;
  return until <= state.now ? Standing{Verdict::succeeded} : Standing{Verdict::open, until};
}

// The tasks of a group wait for the same verdict, or decided_tasks() would have parted them.
Verdict corresponding(const Family& family, const Job& job) {
  return verdict_of(family, job.array ? std::optional{job.array->tasks.front()} : std::nullopt);
}

Standing standing_of(const State& state, const Job& job, const Condition& condition) {
  if (condition.failed) return {Verdict::failed};
  if (condition.kind == Kind::singleton) {
    return {state.watchers.has_name_to_itself(job) ? Verdict::succeeded : Verdict::open};
  }
  const Family* family = state.family(condition.job);
  if (family == nullptr) return {Verdict::succeeded};
  if (condition.kind == Kind::after) return after_start(state, *family, condition);
  if (condition.kind == Kind::after_corresponding) return {corresponding(*family, job)};

  const Verdict verdict = verdict_of(*family, condition.task);
  if (verdict == Verdict::open || condition.kind == Kind::after_ok) return {verdict};
  const bool met = condition.kind == Kind::after_any || verdict == Verdict::failed;
  return {met ? Verdict::succeeded : Verdict::failed};
}

}  // namespace

Progress progress_of(const State& state, const Job& job) {
  Progress progress{.remaining = {.any_suffices = job.awaited.any_suffices}};
  auto& remaining = progress.remaining.conditions;
  for (Condition condition : job.awaited.conditions) {
    const auto [verdict, until] = standing_of(state, job, condition);
    if (verdict == Verdict::succeeded && job.awaited.any_suffices) return {};
    if (verdict == Verdict::succeeded) continue;
    condition.failed = verdict == Verdict::failed;
    remaining.push_back(condition);
    if (until) progress.next_change = std::min(progress.next_change.value_or(*until), *until);
  }
  const auto failures =
      std::count_if(remaining.begin(), remaining.end(), [](const auto& c) { return c.failed; });
  progress.hopeless = failures > 0 && (!job.awaited.any_suffices || failures == std::ssize(remaining));
  return progress;
}

std::vector<IndexSet> decided_tasks(const State& state, const Job& group, const IndexSet& candidates) {
  std::vector<const Family*> counterparts;
  for (const Condition& condition : group.awaited.conditions) {
    const Family* family = state.family(condition.job);
    if (condition.kind == Kind::after_corresponding && family != nullptr && family->is_array()) {
      counterparts.push_back(family);
    }
  }
  if (counterparts.empty() || !group.array) return {};

  const std::vector<Verdict> all_open(counterparts.size(), Verdict::open);
  std::vector<Verdict> verdicts = all_open;
  std::map<std::vector<Verdict>, std::vector<std::uint32_t>> alike;
  for (const auto task : group.array->tasks.intersection(candidates).values()) {
    std::transform(counterparts.begin(), counterparts.end(), verdicts.begin(),
                   [&](const Family* family) { return family->verdict(task); });
    if (verdicts != all_open) alike[verdicts].push_back(task);
  }
  std::vector<IndexSet> sets;
  sets.reserve(alike.size());
  for (auto& [fate, tasks] : alike) sets.push_back(IndexSet::of(std::move(tasks)));
  return sets;
}

std::vector<JobId> resolve(const State& state, Dependency& dependency) {
  std::vector<JobId> unknown;
  for (Condition& condition : dependency.conditions) {
    condition.failed = false;
    const Family* family = state.family(condition.job);
    condition.whole_array = family != nullptr && family->is_array() && !condition.task;
    if (condition.kind == Kind::singleton || family != nullptr) continue;
    if (const JobPtr task = state.job(condition.job)) {
      condition.job = task->submission->id;
      condition.task = task->array->tasks.front();
    } else {
      unknown.push_back(std::exchange(condition.job, JobId{}));  // so that no later job is taken for it
    }
  }
  // One task has no counterparts.
  for (Condition& condition : dependency.conditions) {
    if (condition.kind == Kind::after_corresponding && condition.task) condition.kind = Kind::after_ok;
  }
  return unknown;
}

bool leads_back_to(const State& state, const Dependency& dependency, JobId family) {
  std::set<JobId> seen;
  std::vector<const Dependency*> to_follow{&dependency};
  while (!to_follow.empty()) {
    const Dependency* next = to_follow.back();
    to_follow.pop_back();
    for (const Condition& condition : next->conditions) {
      if (condition.kind == Kind::singleton || !seen.insert(condition.job).second) continue;
      if (condition.job == family) return true;
      for (const JobPtr& job : select(state, {condition.job})) to_follow.push_back(&job->awaited);
    }
  }
  return false;
}

}  // namespace allot::core
