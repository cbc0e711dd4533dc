#include "auditor.h"

#include <cmath>
#include <numbers>

#include "base/text/strings.h"
#include "words/slurm_words.h"

namespace allot::simulation {
namespace {

namespace call = wire::call;

const Occasion kSameJobAgain = path("a repeated submission gets the same job");
const Occasion kRecoveredRunning = path("the controller recovers a running job");
const Occasion kArrayTask = path("a task of an array runs");
const Occasion kSeveralNodes = path("a job runs on several nodes");
const Occasion kGpus = path("a job runs with GPUs");
const Occasion kLicence = path("a job runs with a licence");
const Occasion kAtLimit = path("a limit on running jobs or CPUs is reached");
const Occasion kAfterOk = path("a job runs after another's success");
const Occasion kStep = path("a step runs");
const Occasion kReleased = path("a job runs that had been held");
const Occasion kAwaitsNode = path("a job waits for a silent node");
const Occasion kDisownedCopy = path("a job runs beside a copy that an administrator called gone");
const Occasion kTooLate = path("a job is requeued before its script has begun");
const Occasion kRerun = path("a job runs again");
const Occasion kCancelled = path("a running job is cancelled");
const Occasion kTimeout = path("a job reaches its time limit");
const Occasion kPreempted = path("a job is preempted");
const Occasion kRequeued = path("a user requeues a running job");
const Occasion kNodeFail = path("a job ends with its node");
const Occasion kExactCharges = path("fair-share usage is checked to the millisecond");

std::string_view word_for(JobState state) { return long_name(slurm_state(state)); }
const std::string& lead_of(const Job& job) { return job.run->placement.front().node; }
bool overlap(const IndexSet& a, const IndexSet& b) { return !a.intersection(b).empty(); }

std::vector<std::uint32_t> indexes_of(const Job& job) {
  return job.array ? job.array->tasks.values() : std::vector<std::uint32_t>{0};
}

std::uint64_t licences_of(const Job& job) {
  return job.request().licences.empty() ? 0 : parse_licences(job.request().licences)->front().count;
}

const Occasion* path_of(JobState state) {
  switch (state) {
    case JobState::cancelled: return &kCancelled;
    case JobState::timeout: return &kTimeout;
    case JobState::preempted: return &kPreempted;
    case JobState::requeued: return &kRequeued;
    case JobState::node_fail: return &kNodeFail;
    default: return nullptr;
  }
}

// What one CPU that was held from `start` to `end` counts for at `now`.
double weight_s(Window held, Instant now, Seconds half_life) {
  if (half_life == 0s) return in_seconds(held.end - held.start);
  const double mean_life_s = in_seconds(half_life) / std::numbers::ln2;
  const auto left_of = [&](Instant time) { return std::exp(-in_seconds(now - time) / mean_life_s); };
  return mean_life_s * (left_of(held.end) - left_of(held.start));
}

}  // namespace

Auditor::Task Auditor::task_of(const Job& job) { return {job.submission->id, indexes_of(job).front()}; }

void Auditor::asked(const call::Submit& submission) { asked_[submission.request.name] = {submission}; }

void Auditor::answered(const controller::Command& command, const wire::Reply& reply) {
  if (const auto* submitted = std::get_if<wire::Submitted>(&reply)) {
    const std::string& name = std::get<call::Submit>(command).request.name;
    const auto before = std::exchange(asked_.at(name).acknowledged, submitted->job);
    if (before == submitted->job) world_.count(kSameJobAgain, name);
    if (before && before != submitted->job)
      world_.fail(Checker::twice, "{} became jobs {} and {}", name, number(*before), number(submitted->job));
  }
  const auto* changed = std::get_if<wire::JobsChanged>(&reply);
  if (changed == nullptr || changed->results.size() != 1 || changed->results.front().rejection) return;
  const JobChange& change = std::get<call::ChangeJobs>(command).change;
  const JobId job = changed->results.front().target.job;
  if (std::holds_alternative<change::Cancel>(change)) wishes_[job].is_cancelled = true;
  // An array's answer may be that of only some tasks.
  if (std::holds_alternative<change::PutOnHold>(change) && !records_.at({job, 0})->array)
    wishes_[job].is_held = true;
}

void Auditor::given(const controller::Input& input) {
  if (const auto* open = std::get_if<controller::OpenCall>(&input)) {
    if (const auto* jobs = std::get_if<call::ChangeJobs>(&open->call)) note_change(*jobs);
    const auto* nodes = std::get_if<call::ChangeNodes>(&open->call);
    if (nodes != nullptr && nodes->change.availability == Availability::down)
      harm_runs_on(nodes->change.nodes.front(), true);
  } else if (const auto* report = std::get_if<Report>(&input)) {
    const auto* hello = std::get_if<report::Hello>(&report->body);
    if (hello != nullptr && hello->boot_id != nodes_[report->node].status.boot_id)
      harm_runs_on(report->node, false);
  } else if (const auto* result = std::get_if<core::ErrandResult>(&input)) {
    if (result->kind == ErrandKind::fence && result->succeeded) harm_runs_on(result->nodes.front(), false);
  }
}

void Auditor::note_change(const call::ChangeJobs& call) {
  if (call.filter.jobs.empty()) {
    for (const auto& [run, job] : records_) wishes_[job->submission->id].may_be_released = true;
    return;
  }
  Wishes& wishes = wishes_[call.filter.jobs.front().job];
  if (std::holds_alternative<change::Cancel>(call.change)) wishes.may_be_cancelled = true;
  if (std::holds_alternative<change::Release>(call.change)) wishes.may_be_released = true;
  if (std::holds_alternative<change::Requeue>(call.change)) ++wishes.requeues;
}

void Auditor::harm_runs_on(const std::string& node, bool disowned) {
  for (const auto& [run, job] : records_) {
    if (!job->run || std::ranges::count(job->run->busy_nodes, node) == 0) continue;
    harmed(run);
    if (disowned) truths_[run].disowned_on.insert(node);
  }
}

void Auditor::clock_jumped(Millis by, bool of_controller) {
  clocks_agree_ = false;
  if (of_controller && by < 0s) set_back_ -= by;
}

void Auditor::committed(const JobPtr& job) {
  const JobPtr before = std::exchange(records_[job->run_id()], job);
  const bool starts = job->run && !(before && before->run);
  if (world_.trial.traced &&
      (!before || before->state != job->state || before->settled() != job->settled())) {
    world_.say("store", "run {} of {} is {}{}{}", name_of(job->run_id()), job->request().name,
               word_for(job->state), job->completing() ? ", completing" : "",
               starts ? " on " + join(node_names(job->run->placement), ",") : "");
  }
  if (job->run && !job->run->lost_nodes.empty() && before && before->run && before->run->lost_nodes.empty())
    world_.count(kAwaitsNode, "store");
  if (starts) check_start(*job);
}

void Auditor::check_start(const Job& job) {
  const Wishes& wishes = wishes_[job.submission->id];
  if (wishes.is_cancelled && wishes.requeues == 0)
    world_.fail(Checker::promise, "run {} starts after its job was cancelled", name_of(job.run_id()));
  if (!wishes.is_held && !asked_.at(job.request().name).call.request.hold) return;
  if (wishes.may_be_released) return world_.count(kReleased, "store");
  world_.fail(Checker::promise, "run {} starts while its job is held", name_of(job.run_id()));
}

void Auditor::recovered(const Books& books) {
  check_all_kept(books);
  if (std::ranges::any_of(books.rows,
                          [](const HistoryRow& row) { return row.job.state == JobState::running; }))
    world_.count(kRecoveredRunning, "controller");
}

void Auditor::began(const std::string& node, const order::Launch& launch) {
  const Job& job = launch.job;
  const RunId run = job.run_id();
  world_.say(node, "begins run {}", name_of(run));
  Truth& truth = truths_[run];
  if (!truth.began_on.insert(node).second)
    world_.fail(Checker::twice, "run {} begins a second time on {}", name_of(run), node);
  const Live newcomer{job, *share_on(job.run->placement, node)};
  check_only_copy(node, job);
  check_node(node, newcomer);
  live_.emplace(std::pair{node, run}, newcomer);
  check_limits(job);
  if (node != lead_of(job)) return;

  truth.has_begun = true;
  check_dependency(job);
  const std::string& script = asked_.at(job.request().name).call.payload.script;
  if (job.request().kind == JobKind::batch && (!launch.payload || launch.payload->script != script))
    world_.fail(Checker::lost, "run {} begins without its own script", name_of(run));
  if (job.array) world_.count(kArrayTask, node);
  if (job.run->placement.size() > 1) world_.count(kSeveralNodes, node);
  if (!newcomer.share.gpus.empty()) world_.count(kGpus, node);
  if (licences_of(job) > 0) world_.count(kLicence, node);
}

void Auditor::check_only_copy(const std::string& node, const Job& job) {
  for (const auto& [place, other] : live_) {
    const auto& [where, run] = place;
    if (run == job.run_id() || other.job.request().name != job.request().name ||
        indexes_of(other.job) != indexes_of(job))
      continue;
    if (truths_[run].disowned_on.contains(where) || truths_[job.run_id()].disowned_on.contains(node)) {
      world_.count(kDisownedCopy, node);
    } else {
      world_.fail(Checker::twice, "{} runs as {} on {} and as {} on {}", job.request().name, name_of(run),
                  where, name_of(job.run_id()), node);
    }
  }
}

void Auditor::check_node(const std::string& node, const Live& newcomer) {
  const Node& hardware = *named(site_.nodes, node);
  const Share& share = newcomer.share;
  const std::string run = name_of(newcomer.job.run_id());
  std::uint64_t memory_mib = share.memory_mib;
  for (const auto& [place, other] : live_) {
    if (place.first != node) continue;
    memory_mib += other.share.memory_mib;
    if (overlap(share.cpus, other.share.cpus) || overlap(share.gpus, other.share.gpus))
      world_.fail(Checker::overallocated, "on {}, runs {} and {} share a CPU or a GPU", node,
                  name_of(place.second), run);
  }
  if (memory_mib > hardware.memory_mib || share.cpus.back() >= hardware.cpus() ||
      (!share.gpus.empty() && share.gpus.back() >= hardware.gpus.size()))
    world_.fail(Checker::overallocated, "with run {}, {} has given out more than it has", run, node);
}

void Auditor::check_limits(const Job& newcomer) {
  const JobRequest& request = newcomer.request();
  const Limits& of_qos = named(site_.qos, request.qos)->limits;
  const auto in_qos = [&](const Job& job) { return job.request().qos == request.qos; };
  check_allowance(of_qos.total, "QOS " + request.qos, in_qos);
  check_allowance(of_qos.per_user, "a user of QOS " + request.qos,
                  [&](const Job& job) { return in_qos(job) && job.user() == newcomer.user(); });
  check_allowance(named(site_.accounts, request.account)->entitlement.limits.total,
                  "account " + request.account,
                  [&](const Job& job) { return job.request().account == request.account; });

  const Licence& licence = site_.licences.front();
  Allowance of_site = named(site_.accounts, "top")->entitlement.limits.total;
  set_count(of_site.resources, {Resource::Kind::licence, licence.name}, licence.count);
  check_allowance(of_site, "the site", [](const Job& /*any*/) { return true; });

  if (const auto& array = asked_.at(request.name).call.request.array; array && array->throttle > 0) {
    check_allowance({.running_jobs = array->throttle}, "array " + request.name,
                    [&](const Job& job) { return job.request().name == request.name; });
  }
}

void Auditor::check_allowance(const Allowance& allowance, const std::string& whose,
                              const std::function<bool(const Job&)>& counts) {
  using Kind = Resource::Kind;
  std::set<RunId> runs;
  std::set<std::string> nodes;
  std::map<Kind, std::uint64_t> used;
  for (const auto& [place, live] : live_) {
    if (!counts(live.job) || truths_[place.second].disowned_on.contains(place.first)) continue;
    if (runs.insert(place.second).second) used[Kind::licence] += licences_of(live.job);
    if (nodes.insert(place.first).second) ++used[Kind::node];
    used[Kind::cpu] += live.share.cpus.size();
    used[Kind::gpu] += live.share.gpus.size();
  }
  if (runs.size() > allowance.running_jobs.value_or(UINT32_MAX))
    world_.fail(Checker::overallocated, "{} runs {} jobs, over its limit", whose, runs.size());
  for (const auto& [resource, most] : allowance.resources) {
    if (used[resource.kind] > most)
      world_.fail(Checker::overallocated, "{} uses {} of {} {}", whose, used[resource.kind], most,
                  tres_name(resource));
  }
  if (runs.size() == allowance.running_jobs || used[Kind::cpu] == count_of(allowance.resources, {Kind::cpu}))
    world_.count(kAtLimit, "");
}

void Auditor::check_dependency(const Job& job) {
  for (const Condition& condition : asked_.at(job.request().name).call.request.dependency.conditions) {
    if (condition.kind != Condition::Kind::after_ok) continue;
    world_.count(kAfterOk, lead_of(job));
    for (const auto& [run, other] : records_) {
      if (other->submission->id != condition.job || succeeded_.contains(task_of(*other))) continue;
      world_.fail(Checker::promise, "run {} begins, but job {}, which it needs, has not succeeded",
                  name_of(job.run_id()), number(run.job));
    }
  }
}

void Auditor::step_began(const std::string& node, const Step& step) {
  world_.count(kStep, node);
  Live& live = live_.at({node, step.run});
  const IndexSet& cpus = share_on(step.placement, node)->cpus;
  const auto is_in_the_way = [&](const auto& other) { return overlap(cpus, other.second); };
  if (!cpus.without(live.share.cpus).empty() || std::ranges::any_of(live.steps, is_in_the_way))
    world_.fail(Checker::overallocated, "on {}, a step of run {} has CPUs that are not free", node,
                name_of(step.run));
  live.steps.emplace(step.id, cpus);
}

void Auditor::step_ended(const std::string& node, const report::StepEnded& ended) {
  live_.at({node, ended.run}).steps.erase(ended.step);
  truths_[ended.run].cpu += ended.usage.user_cpu;
  truths_[ended.run].cpu_of_steps[ended.step] += ended.usage.user_cpu;
}

void Auditor::ended(const std::string& node, const report::RunEnded& ended) {
  const auto live = live_.find({node, ended.run});
  if (live == live_.end() || lead_of(live->second.job) != node) return;
  truths_[ended.run].end = ended;
  if (ended.ending != Ending::exited) return;
  world_.say(node, "run {} exits with {}", name_of(ended.run), ended.exit.code);
  if (ended.exit.ok()) succeeded_.insert(task_of(live->second.job));
}

void Auditor::gone(const std::string& node, RunId run) {
  world_.say(node, "has no process of run {} left", name_of(run));
  live_.erase({node, run});
}

std::optional<std::string> Auditor::unfinished() const {
  for (const auto& [run, job] : records_) {
    if (job->settled()) continue;
    return fmt::format("run {} is {}{}", name_of(run), word_for(job->state),
                       job->completing() ? ", completing" : "");
  }
  for (const auto& [name, node] : nodes_) {
    if (node.allocated_cpus > 0 || node.allocated_memory_mib > 0 || node.allocated_gpus > 0)
      return name + " has no job, and is not free";
  }
  return std::nullopt;
}

void Auditor::close_books(const Books& books) {
  check_all_kept(books);
  if (world_.result.failure) return;  // the rest takes every row to have ended
  for (const HistoryRow& row : books.rows) {
    check_ending(row.job);
    if (row.job.run) check_usage(row);
  }
  check_reruns();
  check_charges(books);
}

void Auditor::check_all_kept(const Books& books) {
  std::map<std::string, std::multiset<Task>> stored;
  std::map<RunId, JobState> states;
  for (const HistoryRow& row : books.rows) {
    states.emplace(row.job.run_id(), row.job.state);
    if (row.job.attempt > 0) continue;
    for (const auto index : indexes_of(row.job))
      stored[row.job.request().name].emplace(row.job.submission->id, index);
  }
  for (const auto& [name, asked] : asked_) {
    if (!asked.acknowledged) continue;
    const auto& array = asked.call.request.array;
    std::multiset<Task> due;
    for (const auto index : array ? array->tasks.values() : std::vector<std::uint32_t>{0})
      due.emplace(*asked.acknowledged, index);
    if (stored[name] == due) continue;
    world_.fail(stored[name].size() > due.size() ? Checker::twice : Checker::lost,
                "{} was acknowledged as job {} with {} tasks, and the store has {}", name,
                number(*asked.acknowledged), due.size(), stored[name].size());
  }
  for (const auto& [run, shown] : records_) {
    if (states.contains(run) && states.at(run) == shown->state) continue;
    world_.fail(Checker::lost, "run {} was shown as {}, and is not so in the store", name_of(run),
                word_for(shown->state));
  }
}

void Auditor::check_ending(const Job& job) {
  const RunId run = job.run_id();
  const Truth& truth = truths_[run];
  if (const Occasion* way = job.run ? path_of(job.state) : nullptr) world_.count(*way, "books");
  if (!is_borne_out(job)) {
    world_.fail(Checker::lost, "run {} ended as {}, which nothing bears out; its script {}", name_of(run),
                word_for(job.state), truth.has_begun ? "had begun" : "never began");
  }
  if (truth.end && !truth.is_harmed && job.outcome->exit != truth.end->exit)
    world_.fail(Checker::lost, "run {} has another exit status than its script had", name_of(run));
  if (job.outcome->requeue && !records_.contains({job.id, job.attempt + 1}))
    world_.fail(Checker::lost, "run {} was to be requeued, and was not", name_of(run));
}

bool Auditor::is_borne_out(const Job& job) {
  const Truth& truth = truths_[job.run_id()];
  const Wishes& wishes = wishes_[job.submission->id];
  const bool exited = truth.end && truth.end->ending == Ending::exited;
  const bool is_requeued = job.outcome->requeue.has_value();
  switch (job.state) {
    case JobState::completed: return exited && truth.end->exit.ok();
    case JobState::failed: return exited && !truth.end->exit.ok();
    case JobState::cancelled:
      return wishes.may_be_cancelled || (!job.run && !job.request().dependency.conditions.empty());
    case JobState::timeout:
      if (truth.is_harmed || job.request().kind != JobKind::batch) return true;
      if (!truth.has_begun || !clocks_agree_) return truth.has_begun;
      return !exited || truth.end->time > job.run->start + *job.run->time_limit;
    case JobState::node_fail: return truth.is_harmed || (is_requeued && !truth.has_begun);
    case JobState::requeued: return wishes.requeues > 0;
    case JobState::preempted: return !site_.qos.front().preempts.empty();
    default: return false;
  }
}

// A run whose script never began may always be followed by another.
void Auditor::check_reruns() {
  std::map<JobId, std::uint32_t> by_wish;
  for (const auto& [run, job] : records_) {
    if (!records_.contains({run.job, run.attempt + 1})) continue;
    world_.count(truths_[run].has_begun ? kRerun : kTooLate, "books");
    if (!truths_[run].has_begun) continue;
    const bool had_cause = job->state == JobState::node_fail || job->state == JobState::preempted;
    if (!job->request().requeue) {
      world_.fail(Checker::twice, "run {} began and was requeued, against --no-requeue", name_of(run));
    } else if (!had_cause && ++by_wish[run.job] > wishes_[job->submission->id].requeues) {
      world_.fail(Checker::twice, "run {} was requeued with no reason", name_of(run));
    }
  }
}

// What a fault has harmed may lack some usage, but never have too much.
void Auditor::check_usage(const HistoryRow& row) {
  const RunId run = row.job.run_id();
  Truth& truth = truths_[run];
  const auto check = [&](std::string_view what, Millis stored, Millis used) {
    if (truth.is_harmed ? stored <= used : stored == used) return;
    world_.fail(Checker::usage, "{} {} used {} ms of CPU, and the store says {}", what, name_of(run),
                used.count(), stored.count());
  };
  check("run", row.job.run->usage.user_cpu, truth.cpu);
  for (const Step& step : row.steps) {
    check("a step of run", step.usage.user_cpu, truth.cpu_of_steps[step.id]);
    if (!step.end) world_.fail(Checker::usage, "a step of run {} never ended", name_of(run));
  }
  if (clocks_agree_ && truth.end && !truth.is_harmed && row.job.outcome->time != truth.end->time)
    world_.fail(Checker::usage, "run {} ended at another time than the store says", name_of(run));
}

// While the controller's clock goes over the same time again, jobs are charged again.
void Auditor::check_charges(const Books& books) {
  if (set_back_ == 0s) world_.count(kExactCharges, "books");
  for (const Consumption& charged : books.consumptions) {
    double due_s = 0;
    double slack_s = 0.001;
    for (const HistoryRow& row : books.rows) {
      const Job& job = row.job;
      if (!job.run || job.user() != charged.user || job.request().account != charged.account) continue;
      double cpus = 0;
      for (const Share& share : job.run->placement) cpus += static_cast<double>(share.cpus.size());
      due_s += cpus * weight_s({job.run->start, job.outcome->time}, charged.as_of, site_.half_life);
      slack_s += cpus * in_seconds(set_back_);
    }
    if (charged.rate == 0 &&
        ((set_back_ > 0s && site_.half_life > 0s) || std::abs(charged.usage - due_s) <= slack_s))
      continue;
    world_.fail(Checker::usage,
                "user {} held CPUs for {:.3f} s, and is charged {:.3f} s, and {} more each second",
                number(charged.user), due_s, charged.usage, charged.rate);
  }
}

}  // namespace allot::simulation
