#include "core/life/records.h"

#include "base/check.h"
#include "core/life/letters.h"
#include "core/life/running/charges.h"

namespace allot::core {
namespace {

// Bounds memory when jobs finish faster than they age. The history has them all.
constexpr std::size_t kMostFinishedRecords = 20'000;

bool is_queued(const Job& job) { return job.state == JobState::pending && !job.wait; }
bool is_attended(const Job& job) { return job.request().kind == JobKind::attended && !job.outcome; }
bool is_on_nodes(const Job& job) { return job.run && !job.settled(); }

// Most changes to a running job leave what it holds alone, and those must not cost a new plan.
bool holds_the_same(const Job& a, const Job& b) {
  if (!a.run || !b.run) return !a.run && !b.run;
  return a.run->busy_nodes.size() == b.run->busy_nodes.size() && stay_of(a).end == stay_of(b).end &&
         stay_of(a, Planned::at_worst).end == stay_of(b, Planned::at_worst).end &&
         (a.state == JobState::suspended) == (b.state == JobState::suspended);
}

void move_resources(State& state, const Job* before, const Job& after) {
  if (before != nullptr && holds_the_same(*before, after)) return;
  if (before == nullptr || !before->run) return state.nodes.acquire(after);
  state.nodes.release(*before);
  state.planner.reconsider_all();
  state.nodes.acquire(after);
  for (const std::string& name : before->run->busy_nodes) {
    const NodeIndex node = *state.nodes.find(name);
    if (state.nodes[node].jobs.empty()) state.tending.due.insert(node);
    // The job's record no longer names the node, so only this tells the readers that it has changed.
    if (!after.run) state.effects.journal.nodes[name] = state.nodes[node].status;
  }
}

void unindex(State& state, const Job& job) {
  if (is_queued(job)) {
    state.planner.erase(job);
    state.forecaster.record.forget(job.id);
  } else if (is_on_nodes(job)) {
    state.planner.count_running(job, false);
    state.forecaster.running.remove(job);
  }
  state.tally(job, false);
  count_spending(state, job, false);
  state.families[job.submission->id]->remove(job);
  if (is_attended(job)) state.attended.erase({job.request().labels.submit_node, job.id});
  if (is_finished(job)) state.expiries.set(job.id, std::nullopt);
  if (job.state == JobState::pending) state.pending_tasks -= task_count(job);
  if (is_on_nodes(job)) --state.running_jobs;
  for (const Condition& condition : job.awaited.conditions) state.maybe_unused_families.insert(condition.job);
}

void index_by_rules(State& state, const JobPtr& job) {
  if (is_queued(*job)) {
    state.planner.insert(job);
  } else if (is_on_nodes(*job)) {
    state.planner.count_running(*job, true);
    state.forecaster.running.add(job);
  }
  state.tally(*job, true);
  count_spending(state, *job, true);
}

void index(State& state, const JobPtr& job) {
  index_by_rules(state, job);
  const JobId family = job->submission->id;
  if (!state.families[family]) state.families.exchange(family, std::make_unique<Family>());
  state.families[family]->add(job);
  if (is_attended(*job)) state.attended.emplace(job->request().labels.submit_node, job->id);
  if (is_finished(*job)) state.expiries.set(job->id, job->outcome->time + state.site().min_job_age);
  if (job->state == JobState::pending) state.pending_tasks += task_count(*job);
  if (is_on_nodes(*job)) ++state.running_jobs;
}

void review_all(State& state, const std::vector<JobId>& jobs) {
  state.to_review.insert(jobs.begin(), jobs.end());
}

void alert_watchers(State& state, const Job& before, const Job& after) {
  const bool begun = before.state == JobState::pending && after.state != JobState::pending;
  const bool finished = !is_finished(before) && is_finished(after);
  const bool requeued = after.attempt > before.attempt;
  if (finished || requeued || before.request().name != after.request().name) {
    review_all(state, state.watchers.next_of_name(before));
  }
  const JobId id = after.submission->id;
  if ((!begun && !finished) || !state.watchers.any_of_family(id)) return;

  const Family& family = *state.family(id);
  const IndexSet tasks = tasks_of(after);
  review_all(state, state.watchers.of_tasks(id, tasks));
  if ((begun && family.all_begun()) || family.verdict() != Verdict::open) {
    review_all(state, state.watchers.of_family(id));  // also those that named a task which it never had
  }
  if (!finished) return;
  for (const JobId group : state.watchers.task_by_task(id)) state.to_separate.emplace_back(group, tasks);
}

// The site has changed its policy since the job started.
bool has_stale_prediction(const State& state, const Job& job) {
  return is_on_nodes(job) && job.run->expected && state.site().policy != SchedulingPolicy::predictive;
}

JobPtr replace(State& state, Job job) {
  if (has_stale_prediction(state, job)) job.run->expected.reset();
  ALLOT_CHECK(is_over(job.state) == job.outcome.has_value());
  auto after = std::make_shared<const Job>(std::move(job));
  const JobPtr before = state.jobs.exchange(after->id, after);
  if (before) unindex(state, *before);
  if (before && is_finished(*before) && !is_finished(*after))
    state.families[after->submission->id]->reopen(*before);
  index(state, after);
  state.watchers.replace(before.get(), *after);
  move_resources(state, before.get(), *after);
  if (before) alert_watchers(state, *before, *after);
  return after;
}

void drop(State& state, JobId id) {
  const JobPtr job = state.jobs.exchange(id, nullptr);
  unindex(state, *job);
  state.alarms.set(id, std::nullopt);
  state.maybe_unused_families.insert(job->submission->id);
  state.effects.expired.push_back(id);
}

}  // namespace

JobPtr save(State& state, Job job) {
  const JobPtr before = state.job(job.id);
  JobPtr saved = replace(state, std::move(job));
  charge(state, before.get(), *saved);
  if (before) note_letters(state, before, saved);
  state.effects.journal.jobs[saved->run_id()] = saved;
  return saved;
}

JobPtr save(State& state, Job job, Event::Kind kind, std::optional<UserId> actor) {
  state.effects.journal.events.push_back({state.now, job.run_id(), kind, actor});
  return save(state, std::move(job));
}

void restore(State& state, Job job) { replace(state, std::move(job)); }

void reindex(State& state) {
  state.tallies = {};
  state.spending.clear();
  state.planner = {state,
                   std::make_shared<const Ranking>(state.rules, state.people, state.consumptions, state.now)};
  state.planner.reconsider_all();
  const std::vector<JobPtr> jobs = state.jobs.all();
  for (const JobPtr& job : jobs) {
    index_by_rules(state, job);
    state.nodes.acquire(*job);
  }
  for (const JobPtr& job : jobs) {
    if (has_stale_prediction(state, *job)) save(state, *job);
    if (job->state == JobState::running)
      charge(state, job.get(), *job);  // its QOS may weigh it otherwise now
  }
}

void drop_excess(State& state) {
  while (state.expiries.size() > kMostFinishedRecords) drop(state, *state.expiries.take_due(Instant::max()));
}

void expire(State& state) {
  while (const auto id = state.expiries.take_due(state.now)) drop(state, *id);
  drop_excess(state);
  for (const JobId id : std::exchange(state.maybe_unused_families, {})) {
    const Family* family = state.family(id);
    if (family != nullptr && !family->has_records() && !state.watchers.any_of_family(id))
      state.families.exchange(id, nullptr);
  }
}

JobPtr separate(State& state, const JobPtr& job, const IndexSet& tasks) {
  if (!job->array || tasks.size() == task_count(*job)) return job;
  Job rest = *job;
  rest.array->tasks = rest.array->tasks.without(tasks);
  Job part = *job;
  part.id = take_id(state);
  part.array->tasks = tasks;
  part.array->grouped = tasks.size() > 1;
  save(state, std::move(rest));
  state.to_review.insert(part.id);  // it needs an alarm of its own
  return save(state, std::move(part));
}

std::vector<JobPtr> select(const State& state, const JobSelector& selector) {
  std::vector<JobPtr> selected;
  if (const Family* family = state.family(selector.job)) {
    for (const JobId id : family->records(selector.tasks)) {
      if (JobPtr job = state.job(id); selects(selector, *job)) selected.push_back(std::move(job));
    }
  } else if (JobPtr job = state.job(selector.job); job && !selector.tasks) {
    selected.push_back(std::move(job));
  }
  return selected;
}

JobId take_id(State& state) { return std::exchange(state.next_id, JobId{number(state.next_id) + 1}); }

}  // namespace allot::core
