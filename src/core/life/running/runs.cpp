#include "core/life/running/runs.h"

#include <algorithm>

#include "core/life/before/waiting.h"
#include "core/life/letters.h"
#include "core/life/records.h"
#include "core/life/running/more_memory.h"
#include "core/life/running/steps.h"
#include "model/hosts/modules.h"
#include "model/limits.h"
#include "model/setback.h"

namespace allot::core {
namespace {

// The supervisor stops a job on time. The controller only has to show it, and first gives the nodes a moment
// to report a job that ended just before its limit.
constexpr Millis kReportGrace{500};

std::optional<StopReason> stop_reason(const Job& job) {
  if (!job.outcome) return std::nullopt;
  switch (job.state) {
    case JobState::cancelled: return StopReason::cancelled;
    case JobState::timeout: return StopReason::time_limit;
    case JobState::requeued: return StopReason::requeued;
    case JobState::node_fail: return StopReason::node_failure;
    case JobState::preempted: return StopReason::preempted;
    default: return StopReason::lead_ended;
  }
}

std::optional<Instant> grace_end(const Job& job) {
  return job.run->preemption ? std::optional{job.run->preemption->grace.end} : std::nullopt;
}

order::Control control_of(const Job& job) {
  return {.due = job.due(),
          .suspended = job.state == JobState::suspended,
          .stop = stop_reason(job),
          .grace_until = grace_end(job)};
}

void send(State& state, const std::string& node, RunId run, decltype(Order::body) body) {
  state.effects.orders.push_back({node, run, std::move(body)});
}

void send_launch(State& state, const std::string& node, const Job& job) {
  const Site& site = state.site();
  const Node& hardware = state.nodes.node(*state.nodes.find(node));
  order::Launch launch{.job = job,
                       .control = control_of(job),
                       .cluster = site.name,
                       .kill_wait = site.kill_wait,
                       .variables = site.variables,
                       .gpu_devices = hardware.gpu_devices,
                       .upkeep = site.upkeep};
  launch.gpu_devices.resize(hardware.gpus.size());
  send(state, node, job.run_id(), std::move(launch));
}

void watch_time_limit(State& state, const Job& job) {
  const Instant due = std::min(job.due().value_or(Instant::max()), grace_end(job).value_or(Instant::max()));
  Instant alarm = std::min(expected_end(job).value_or(Instant::max()), next_reminder(job).time);
  if (due != Instant::max()) alarm = std::min(alarm, std::max(due, state.now) + kReportGrace);
  state.alarms.set(job.id, job.outcome || alarm == Instant::max() ? std::nullopt : std::optional{alarm});
}

// From now on it is planned for until its limit.
void outlive_prediction(State& state, const Job& job) {
  state.habits.note_overrun(job, state.now);
  Job next = job;
  next.run->expected.reset();
  watch_time_limit(state, *save(state, std::move(next)));
}

Stop stop_for(const Preemption& preemption) {
  return {.state = JobState::preempted,
          .requeue = preemption.requeue ? std::optional{Hold::none} : std::nullopt};
}

// A run that was told to go, and went, has saved its work and not finished it, whatever its exit status.
bool gave_way(const Job& job, const report::RunEnded& report) {
  const auto& preemption = job.run->preemption;
  if (!preemption) return false;
  // A node whose clock was set back reports too early a time for the end of the grace.
  if (report.ending == Ending::stopped && job.request().kind == JobKind::batch) return true;
  if (report.time < preemption->grace.start) return false;
  if (report.ending == Ending::stopped) return report.time >= preemption->grace.end || preemption->signalled;
  return report.ending == Ending::exited && preemption->signalled;
}

JobState state_after(const report::RunEnded& report, bool from_lead) {
  switch (report.ending) {
    case Ending::time_limit: return JobState::timeout;
    case Ending::out_of_memory: return JobState::out_of_memory;
    case Ending::stopped: return JobState::cancelled;
    case Ending::lost:
    case Ending::node_fault:
    case Ending::rebooted: return JobState::node_fail;
    case Ending::launch_failed: return JobState::failed;
    case Ending::exited: break;
  }
  return from_lead && report.exit.ok() ? JobState::completed : JobState::failed;
}

void decide_end(Job& job, const Stop& stop, Instant time) {
  Run& run = *job.run;
  if (const auto since = std::exchange(run.suspended_at, std::nullopt)) run.suspended_for += time - *since;
  job.state = stop.state;
  job.outcome =
      Outcome{.time = time, .stopped_by = stop.actor, .failure = stop.failure, .requeue = stop.requeue};
}

std::optional<Hold> requeue_after_failure(const Job& job) {
  return job.request().requeue ? std::optional{Hold::none} : std::nullopt;
}

// A script that never began is safe to run again, even under --no-requeue.
std::optional<Hold> requeue_after(Ending ending, const Job& job, bool from_lead) {
  if (ending == Ending::node_fault && from_lead && job.request().kind == JobKind::batch) return Hold::none;
  return ending == Ending::node_fault || ending == Ending::rebooted ? requeue_after_failure(job)
                                                                    : std::nullopt;
}

// The controller may call a job timed out that in fact ended in time, went down with its machine, or never
// began, while its node could not be heard.
bool ended_in_time(const Job& job, const report::RunEnded& report) {
  const bool by_itself = report.ending == Ending::exited || report.ending == Ending::out_of_memory;
  return job.state == JobState::timeout &&
         (report.ending == Ending::rebooted || report.ending == Ending::node_fault ||
          (by_itself && report.time <= job.due()));
}

// A prolog that fails for one job wherever it runs would otherwise drain every node in turn.
void count_failed_prolog(Job& job) {
  if (++job.failed_prologs >= limits::kFailedPrologs && job.outcome->requeue)
    job.outcome->requeue = Hold::user;
}

// It holds until the requeued job has been reviewed.
Rejection first_wait_after(const Job& ended, Hold hold) {
  if (hold == Hold::user && ended.outcome->failure == kEndUnknown)
    return {.cause = Cause::held_by_user, .outlook = Outlook::not_now, .subject = kHeldBySetback};
  return {Cause::begin_time, Outlook::not_now};
}

// What a user asked of the job while it seemed to have timed out still holds.
void keep_wishes(Job& job, const Outcome& before) {
  if (before.requeue) {
    job.outcome->requeue = before.requeue;
  } else if (before.stopped_by && job.outcome->requeue) {
    decide_end(job, {.actor = before.stopped_by}, job.outcome->time);
  }
}

Job with_report(State& state, Job job, const std::string& node, const report::RunEnded& report) {
  const bool from_lead = node == job.run->placement.front().node;
  const bool rebooted = report.ending == Ending::rebooted;
  // A machine that has restarted knows only that the run is gone, and not since when.
  const Instant latest = rebooted && job.outcome ? job.outcome->time : state.now;
  const Instant time = std::clamp(report.time, job.run->start, std::max(job.run->start, latest));
  if (!job.outcome && gave_way(job, report)) {
    decide_end(job, stop_for(*job.run->preemption), time);
  } else if (!job.outcome || (from_lead && ended_in_time(job, report))) {
    const Outcome before = job.outcome.value_or(Outcome{});
    decide_end(job,
               {.state = state_after(report, from_lead),
                .requeue = requeue_after(report.ending, job, from_lead),
                .failure = rebooted ? node + " restarted while the job was running" : report.failure},
               time);
    if (report.ending == Ending::node_fault && !report.drain_reason.empty()) count_failed_prolog(job);
    if (with_more_memory(state, job)) job.outcome->requeue = Hold::none;
    keep_wishes(job, before);
  }
  if (from_lead) {
    job.outcome->exit = report.exit;
    job.outcome->time = time;
  }
  job.outcome->derived = job.run->worst_step;
  job.run->usage = combined(job.run->usage, report.usage);
  record_modules(job.run->modules, report.modules);
  std::erase(job.run->busy_nodes, node);
  std::erase(job.run->lost_nodes, node);
  if (job.run->lost_nodes.empty()) job.run->fencing = false;
  return job;
}

void launch(State& state, Job job) {
  const JobPtr started = save(state, std::move(job), Event::Kind::started);
  if (started->request().kind == JobKind::batch) add_batch_step(state, *started);
  for (const std::string& node : started->run->busy_nodes) send_launch(state, node, *started);
  watch_time_limit(state, *started);
}

// No node has heard of it, so there is nothing to wait for.
void stop_configuring(State& state, Job job, const Stop& stop) {
  if (stop.state != JobState::cancelled) {
    job.hold = std::max(job.hold, stop.requeue.value_or(Hold::none));
    return unplace(state, job);
  }
  job.run.reset();
  dismiss(state, job, stop.state, stop.actor);
}

std::uint64_t startable_tasks(const State& state, const Job& job) {
  const std::uint64_t throttle = job.array ? job.array->throttle : 0;
  if (throttle == 0) return task_count(job);
  return std::min(task_count(job),
                  throttle - std::min(throttle, state.family(job.submission->id)->running()));
}

}  // namespace

Hooks hooks_of(State& state) {
  return {.job = [&](JobId id) { return state.job(id); },
          .startable_tasks = [&](const Job& job) { return startable_tasks(state, job); },
          .start = [&](const JobPtr& job, const Opening& room) { start_run(state, job, room); },
          .preempt = [&](const Victim& victim, const Job& by) { preempt(state, victim, by.id); }};
}

void start_run(State& state, const JobPtr& job, const Opening& opening) {
  const auto first_task = [&] {
    return IndexSet::range(job->array->tasks.front(), job->array->tasks.front());
  };
  if (auto record = state.forecaster.record.note_start(job->id, state.now))
    state.effects.journal.forecasts = std::move(record);
  Job next = job->array ? *separate(state, job, first_task()) : *job;
  if (next.array) next.array->grouped = false;
  next.state = JobState::running;
  next.priority = state.planner.priority(next, state.now);
  const auto& gpus = job->request().resources.gpus;
  next.run = Run{.start = state.now,
                 .partition = opening.partition,
                 .placement = state.nodes.pick(opening.layout, gpus ? gpus->model : ""),
                 .time_limit = opening.time_limit,
                 .expected = opening.expected};
  next.run->billing = billing_of(*state.rules->partition(opening.partition),
                                 state.quantities(next.run->placement, job->request()));
  next.run->busy_nodes = node_names(next.run->placement);
  if (!opening.boots_until) return launch(state, std::move(next));
  next.run->boots_until = opening.boots_until;
  state.alarms.set(next.id, std::nullopt);
  save(state, std::move(next));
  for (const Slot& slot : opening.layout) state.tending.to_switch.insert(slot.node);
}

void finish_configuring(State& state, const Job& job) {
  // A late start might run into a reservation, a deadline or a planned job, so the planner decides again.
  if (state.now > *job.run->boots_until) return unplace(state, job);
  Job next = job;
  next.run->boots_until.reset();
  next.run->start = state.now;
  launch(state, std::move(next));
}

void unplace(State& state, const Job& job) {
  Job next = job;
  next.state = JobState::pending;
  next.run.reset();
  next.wait = Rejection{Cause::begin_time, Outlook::not_now};  // until it has been reviewed
  state.to_review.insert(job.id);
  save(state, std::move(next));
}

void stop_run(State& state, const Job& job, const Stop& stop) {
  if (job.configuring()) return stop_configuring(state, job, stop);
  Job next = job;
  decide_end(next, stop, std::max(state.now, job.run->start));
  send_control(state, *save(state, std::move(next), Event::Kind::stopped, stop.actor), stop.at_once);
}

void send_control(State& state, const Job& job, bool kill_at_once) {
  if (job.configuring()) return;
  order::Control control = control_of(job);
  control.kill_at_once = kill_at_once;
  for (const std::string& node : job.run->busy_nodes) send(state, node, job.run_id(), control);
  watch_time_limit(state, job);
}

void send_to_nodes(State& state, const Job& job, const change::Signal& signal) {
  for (const std::string& node : job.run->busy_nodes) send(state, node, job.run_id(), signal);
}

void preempt(State& state, const Victim& victim, JobId by) {
  if (victim.job->configuring()) return unplace(state, *victim.job);
  Job next = *victim.job;
  const auto step = state.running_steps.lower_bound({next.run_id()});
  const bool has_steps = step != state.running_steps.end() && step->first.run == next.run_id() &&
                         step->first.step != StepId::batch;
  const Preemption& preemption = next.run->preemption.emplace(Preemption{
      {state.now, state.now + victim.grace}, by, victim.requeue, has_steps || next.request().warning});
  if (victim.grace == Seconds{0}) return stop_run(state, next, stop_for(preemption));
  send_control(state, *save(state, std::move(next)));
}

void enforce_time_limit(State& state, const Job& job) {
  if (!job.run || job.outcome || job.configuring()) return;
  const Instant due = job.due().value_or(Instant::max());
  if (const auto end = grace_end(job); end && *end <= std::min(due, state.now)) {
    stop_run(state, job, stop_for(*job.run->preemption));
  } else if (due <= state.now) {
    stop_run(state, job, {.state = JobState::timeout});
  } else if (expected_end(job).value_or(Instant::max()) <= state.now) {
    outlive_prediction(state, job);
  } else if (const Reminder reminder = next_reminder(job); reminder.time <= state.now) {
    Job next = job;
    next.run->mailed_percent = reminder.percent;
    watch_time_limit(state, *save(state, std::move(next)));
  } else {
    watch_time_limit(state, job);
  }
}

void requeue_settled(State& state, const Job& job, Hold hold, std::optional<UserId> actor) {
  auto larger = actor ? std::nullopt : with_more_memory(state, job);
  state.to_review.insert(job.id);
  save(state,
       {.id = job.id,
        .attempt = job.attempt + 1,
        .submission = larger ? std::make_shared<const Submission>(std::move(*larger)) : job.submission,
        .array = job.array,
        .hold = hold,
        .priority = job.priority,
        .awaited = job.awaited,
        .wait = first_wait_after(job, hold),
        .failed_prologs = job.failed_prologs},
       Event::Kind::requeued, actor);
}

void repeat_orders(State& state, const Job& job, const std::string& node, bool launch) {
  if (launch) send_launch(state, node, job);
  send(state, node, job.run_id(), control_of(job));
  resend_grants(state, job.run_id(), node);
  watch_time_limit(state, job);
}

void run_ended(State& state, NodeIndex index, report::RunEnded report) {
  const std::string& node = state.nodes.node(index).name;
  end_steps_on(state, report.run, node, report.time);
  const JobPtr before = state.job(report.run.job);
  Job next = with_report(state, *before, node, report);
  if (!report.samples.empty()) {
    state.effects.journal.samples.emplace_back(report.run, NodeSamples{node, std::move(report.samples)});
  }
  if (!next.settled()) {
    if (before->outcome) {
      save(state, std::move(next));
    } else {
      send_control(state, *save(state, std::move(next), Event::Kind::stopped));
    }
    return;
  }
  state.alarms.set(next.id, std::nullopt);
  const JobPtr ended = save(state, std::move(next), Event::Kind::ended);
  state.habits.learn(*ended);
  if (const auto hold = ended->outcome->requeue)
    requeue_settled(state, *ended, std::max(*hold, ended->hold), ended->outcome->stopped_by);
}

void write_off(State& state, const Job& job, NodeIndex node, const std::string& failure) {
  const Stop stop{.state = JobState::node_fail, .requeue = requeue_after_failure(job), .failure = failure};
  if (!job.outcome) stop_run(state, job, stop);
  if (job.configuring()) return;
  // A job whose node was lost before its limit cannot be said to have used up its time.
  const auto lost_at = state.nodes[node].status.silent_since;
  if (job.state == JobState::timeout && lost_at && lost_at < job.due()) {
    Job next = job;
    decide_end(next, stop, job.outcome->time);
    keep_wishes(next, *job.outcome);
    save(state, std::move(next));
  }
  run_ended(state, node, {job.run_id(), state.job(job.id)->outcome->time, Ending::lost});
}

void evict(State& state, NodeIndex node, const std::string& failure) {
  for (const JobId id : std::set{state.nodes[node].jobs}) {
    const JobPtr job = state.job(id);
    if (job->outcome) continue;
    stop_run(state, *job,
             {.state = JobState::node_fail, .requeue = requeue_after_failure(*job), .failure = failure});
  }
}

}  // namespace allot::core
