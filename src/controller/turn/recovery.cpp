#include "controller/turn/recovery.h"

#include <cerrno>

#include "controller/declaration.h"
#include "core/nodes/marks.h"

namespace allot::controller {
namespace {

// `seen` is shown each record before the core gets it.
Result<> restore_family(store::Store& store, core::Core& core, JobId submission,
                        const std::function<void(const Job&)>& seen) {
  return store.for_each_job(submission, [&](Job job) {
    seen(job);
    core.restore(std::move(job));
    core.drop_excess_records();
  });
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

// Those that jobs still run on and that the site has lost, as when the host's name has changed. Their shape
// is forgotten, and does not matter, since they take no more jobs.
Result<std::vector<Node>> retired_nodes(store::Store& store, const Site& site,
                                        const std::vector<NodeStatus>& known) {
  std::set<std::string> gone;
  for (const NodeStatus& status : known) gone.insert(status.name);
  for (const Node& node : site.nodes) gone.erase(node.name);
  std::vector<Node> retired;
  if (gone.empty()) return retired;
  const auto busy = store.busy_nodes();
  ALLOT_TRY(busy);
  for (const std::string& name : *busy) {
    if (gone.contains(name)) retired.emplace_back(site.nodes.front()).name = name;
  }
  return retired;
}

bool differ_where_both_go(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  return in_a != a.end() && in_b != b.end();
}

std::set<std::string> nodes_with_renumbered_gpus(const Site& stored, const Site& next) {
  std::map<std::string_view, const Node*> before;
  for (const Node& node : stored.nodes) before.emplace(node.name, &node);
  std::set<std::string> names;
  for (const Node& node : next.nodes) {
    const auto was = before.find(node.name);
    if (was != before.end() && (differ_where_both_go(was->second->gpus, node.gpus) ||
                                differ_where_both_go(was->second->gpu_devices, node.gpu_devices)))
      names.insert(node.name);
  }
  return names;
}

Result<> restore_experience(store::Store& store, Recovered& recovered, Instant now) {
  constexpr std::chrono::days kMemory{90};
  auto record = store.forecast_record();
  ALLOT_TRY(record);
  recovered.core->restore(std::move(*record));
  std::set<UserId> users;
  for (const Consumption& each : recovered.view.consumptions) users.insert(each.user);
  for (const UserId user : users) {
    const auto runs = store.latest_ended(user, now - kMemory, core::Habits::kRunsKept);
    // The queue can do without what a damaged part of the history would teach.
    if (!runs && runs.error().system_code == EBADMSG) continue;
    ALLOT_TRY(runs);
    for (const Job& job : *runs) recovered.core->remember(job);
  }
  return {};
}

// All but the jobs.
Result<Recovered> recover_site(store::Store& store) {
  auto source = store.site();
  ALLOT_TRY(source);
  const auto next_id = store.next_id();
  ALLOT_TRY(next_id);
  const auto nodes = store.nodes();
  ALLOT_TRY(nodes);
  const auto retired = retired_nodes(store, source->declared, *nodes);
  ALLOT_TRY(retired);
  auto people = store.people();
  ALLOT_TRY(people);
  auto consumptions = store.consumptions();
  ALLOT_TRY(consumptions);

  Calendar calendar = calendar_of(source->declared);
  auto core = std::make_unique<core::Core>(std::move(*source), std::move(calendar), *retired, *next_id);
  for (const NodeStatus& status : *nodes) core->restore(status);
  for (const Person& person : *people) core->restore(person);
  for (const Consumption& consumption : *consumptions) core->restore(consumption);
  return Recovered{
      std::move(core),
      {.from_scratch = true, .people = std::move(*people), .consumptions = std::move(*consumptions)}};
}

}  // namespace

Result<Recovered> recover(store::Store& store, Instant now) {
  auto begun = recover_site(store);
  ALLOT_TRY(begun);
  Recovered recovered = std::move(*begun);
  core::Core& core = *recovered.core;
  ALLOT_TRY(restore_experience(store, recovered, now));
  const auto submissions = store.submissions_active(now - core.site().min_job_age);
  ALLOT_TRY(submissions);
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

Result<> drain_renumbered(store::Store& store, const Site& stored, const Site& next, Instant now,
                          Journal& journal) {
  const auto renumbered = nodes_with_renumbered_gpus(stored, next);
  if (renumbered.empty()) return {};
  const auto busy = store.busy_nodes();
  ALLOT_TRY(busy);
  const auto known = store.nodes();
  ALLOT_TRY(known);
  for (NodeStatus status : *known) {
    if (!renumbered.contains(status.name) || !busy->contains(status.name)) continue;
    core::supply_mark(status);
    if (status.mark(NodeMark::Kind::administrator) != nullptr) continue;
    core::set_mark(
        status, {.reason = "GPUs were renumbered while jobs ran", .user = next.administrator, .time = now});
    journal.nodes[status.name] = status;
  }
  return {};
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
  for (Job& job : wanted) core.restore(std::move(job));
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
