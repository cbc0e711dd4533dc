#include "controller/recovery.h"

namespace allot::controller {
namespace {

// `seen` is shown each record before the core gets it.
Result<> restore_family(store::Store& store, core::Core& core, JobId submission,
                        const std::function<void(const Job&)>& seen) {
  Result<> outcome;
  ALLOT_TRY(store.for_each_job(submission, [&](Job job) {
    seen(job);
    if (outcome) outcome = core.restore(std::move(job));
    core.drop_excess_records();
  }));
  return outcome;
}

Result<> restore_steps(store::Store& store, RunId run, Recovered& recovered) {
  auto steps = store.running_steps(run);
  ALLOT_TRY(steps);
  for (const Step& step : *steps) {
    recovered.core->restore(step);
    recovered.view.steps.emplace(StepKey{run, step.id}, step);
  }
  return {};
}

}  // namespace

Result<Recovered> recover(store::Store& store, const Site& site, Instant now) {
  const auto next_id = store.next_id();
  ALLOT_TRY(next_id);
  const auto nodes = store.nodes();
  ALLOT_TRY(nodes);
  const auto submissions = store.submissions_active(now - site.min_job_age);
  ALLOT_TRY(submissions);

  Recovered recovered{std::make_unique<core::Core>(site, *next_id), {.from_scratch = true}};
  core::Core& core = *recovered.core;
  for (const NodeStatus& status : *nodes) core.restore(status);
  std::vector<JobId> restored;
  std::vector<JobId> awaited;
  const auto note = [&](const Job& job) {
    restored.push_back(job.id);
    if (job.settled()) return;
    for (const JobId id : jobs_named_in(job.awaited)) awaited.push_back(id);
  };
  for (const JobId submission : *submissions) ALLOT_TRY(restore_family(store, core, submission, note));
  for (const JobId id : restored) {
    const JobPtr job = core.job(id);
    if (!job) continue;
    recovered.view.jobs.push_back(job);
    if (job->run && !job->settled()) ALLOT_TRY(restore_steps(store, job->run_id(), recovered));
  }
  ALLOT_TRY(recall(store, core, awaited));
  return recovered;
}

Result<> recall(store::Store& store, core::Core& core, const std::vector<JobId>& jobs) {
  // Restoring an array may drop any finished record, so the records that were asked for come last.
  std::vector<Job> wanted;
  for (const JobId id : std::set<JobId>{jobs.begin(), jobs.end()}) {
    if (const JobPtr known = core.job(id)) {
      wanted.push_back(*known);
      continue;
    }
    auto stored = store.job(id);
    ALLOT_TRY(stored);
    // An unfinished one that the core lacks has just ended, and the store is yet to hear of it.
    if (*stored && (*stored)->settled()) wanted.push_back(std::move(**stored));
  }
  for (const Job& job : wanted) {
    const JobId family = job.submission->id;
    if (!core.knows(family)) ALLOT_TRY(restore_family(store, core, family, [](const Job&) {}));
  }
  for (Job& job : wanted) ALLOT_TRY(core.restore(std::move(job)));
  return {};
}

std::vector<JobId> jobs_named_in(const Dependency& dependency) {
  std::vector<JobId> named;
  for (const Condition& condition : dependency.conditions) {
    if (condition.kind != Condition::Kind::singleton) named.push_back(condition.job);
  }
  return named;
}

}  // namespace allot::controller
