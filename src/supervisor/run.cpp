#include "supervisor/run.h"

#include <fmt/core.h>

#include <csignal>
#include <ctime>

namespace allot::supervisor {
namespace {

// Readings come quickly after a step starts, so that short ones are seen too, and then slow down.
constexpr Millis kFirstPause{25};
// They take no more than this share of one CPU.
constexpr int kPausePerCost = 20;
constexpr Millis kClearPause{50};
// A warning that is due from the very start waits until the script has had time to set its traps.
constexpr Seconds kEarliestWarning{10};

Ending ending_for(StopReason reason) {
  return reason == StopReason::time_limit ? Ending::time_limit : Ending::stopped;
}

Millis cpu_time() { return Millis{std::clock() / (CLOCKS_PER_SEC / 1000)}; }

// The steady clock counts nanoseconds, which overflow for a time limit of centuries.
Millis until(Instant time) { return std::min<Millis>(time - wall_clock(), std::chrono::years{100}); }

}  // namespace

RunningJob::RunningJob(host::EventLoop& loop, const host::Assignment& assignment, Fd gpu_sampler,
                       Reporter reporter)
    : loop_(loop),
      assignment_(assignment),
      report_(std::move(reporter)),
      gpus_(loop, assignment, std::move(gpu_sampler)),
      modules_(loop, assignment),
      tmp_(assignment),
      sessions_(assignment),
      bookends_(loop, assignment),
      ready_at_(assignment.launch.job.run->start),
      outcome_{.run = assignment.launch.job.run_id()},
      measure_timer_(loop),
      due_timer_(loop),
      warning_timer_(loop),
      preemption_timer_(loop),
      holder_timer_(loop),
      clear_timer_(loop),
      survivor_timer_(loop) {}

void RunningJob::begin(const host::RunFolder& folder) {
  const order::Control& first = assignment_.launch.control;
  if (first.stop) return control(first);
  if (const auto enclosed = enclose(folder); !enclosed) return fail_launch(enclosed.error().message);
  if (kind_here() == JobKind::attended) {
    awaits_holder_ = true;
    holder_timer_.set(kAttachPatience, [this] { lose_holder(); });
  }
  phase_ = Phase::prolog;
  bookends_.run_prolog([this, folder](auto failure) { end_prolog(folder, std::move(failure)); });
  control(first);
}

JobKind RunningJob::kind_here() const {
  return job().run->placement.front().node == assignment_.node ? job().request().kind : JobKind::detached;
}

void RunningJob::end_prolog(const host::RunFolder& folder, std::optional<std::string> failure) {
  phase_ = Phase::steps;
  if (!assignment_.launch.upkeep.prolog.empty()) {
    ready_at_ = wall_clock();
    reap_children();
  }
  outcome_.drain_reason = failure.value_or("");
  for (auto& [id, start] : std::exchange(deferred_, {})) {
    RunningStep* granted = step(id);
    if (granted == nullptr || !granted->awaits_tasks()) continue;
    if (failure) {
      granted->start(fail(*failure), granted->relay());
    } else {
      start_tasks(*granted, std::move(start));
    }
  }
  if (stop_reason_) return;
  if (failure) return fail_launch(fmt::format("on {}, the {}", assignment_.node, *failure));
  if (kind_here() == JobKind::batch) start_script(folder);
  watch_warning();
}

void RunningJob::start_script(const host::RunFolder& folder) {
  const Share& lead = job().run->placement.front();
  auto plan = plan_batch(assignment_, folder);
  if (!plan) return fail_launch(plan.error().message);
  RunningStep& script = add_step({.run = job().run_id(), .id = StepId::batch, .placement = {lead}});
  script.suspend(suspended_);
  script.start(equip(std::move(plan), lead.gpus), nullptr);
  measure_soon();
}

Result<Plan> RunningJob::equip(Result<Plan> plan, const IndexSet& gpus) {
  ALLOT_TRY(plan);
  ALLOT_TRY(tmp_.begin_step(*plan));
  gpus_.begin_step(*plan, gpus);
  modules_.begin_step(*plan);
  return plan;
}

// Started is what keeps a restarted agent from launching the run again, so nothing happens without it.
Result<> RunningJob::enclose(const host::RunFolder& folder) {
  ALLOT_TRY(folder.append(host::Started{.epilog = bookends_.epilog()}));
  const Share* share = share_on(job().run->placement, assignment_.node);
  if (share == nullptr) return fail("the job has nothing on " + assignment_.node);
  const std::uint64_t limit_bytes = share->memory_mib << 20;
  auto tracker = assignment_.cgroup.kind == wire::Containment::polling
                     ? track_by_polling(folder.path(), limit_bytes)
                     : track_by_cgroup(assignment_.cgroup, limit_bytes, os_cpus_of(assignment_, share->cpus));
  ALLOT_TRY(tracker);
  tracker_ = std::move(*tracker);
  gpus_.fence_off_others(*tracker_);
  modules_.begin(folder);
  ALLOT_TRY(tmp_.begin(folder, limit_bytes));
  tracker_->use_mounts(tmp_.mounts());
  return {};
}

void RunningJob::fail_launch(std::string why) {
  outcome_.failure = std::move(why);
  outcome_.exit = {.code = 1};
  stop(Ending::node_fault, StopReason::node_failure);
}

void RunningJob::control(const order::Control& control) {
  if (control.stop) {
    return stop(ending_for(*control.stop), *control.stop,
                control.kill_at_once ? Manner::at_once : Manner::with_grace);
  }
  if (stop_reason_) return;
  suspended_ = control.suspended;
  for (auto& [id, step] : steps_) step.suspend(suspended_);
  sessions_.suspend(suspended_);
  watch_due_time(suspended_ ? std::nullopt : control.due);
  watch_grace(control.grace_until);
}

void RunningJob::watch_grace(std::optional<Instant> end) {
  const bool knew = std::exchange(giving_way_, end.has_value());
  if (!end) {
    for (auto& [id, step] : steps_) step.forget_notice();
    return preemption_timer_.cancel();
  }
  preemption_timer_.set(until(*end), [this] { stop(Ending::stopped, StopReason::preempted); });
  if (!knew) announce_preemption();
}

void RunningJob::announce_preemption() {
  using Audience = RunningStep::Audience;
  const std::optional<Warning>& asked = job().request().warning;
  RunningStep* script = step(StepId::batch);
  if (asked && asked->batch_shell_only) {
    if (script != nullptr) script->give_notice(asked->signal, Audience::tasks);
    return;
  }
  bool has_steps = false;
  for (auto& [id, step] : steps_) {
    if (id == StepId::batch || step.awaits_tasks()) continue;
    step.give_notice(asked ? asked->signal : SIGTERM, Audience::all);
    has_steps = true;
  }
  // Of a step on the job's other nodes there is only its srun here.
  if (asked && script != nullptr && !has_steps && !script->runs_program("srun")) {
    script->give_notice(asked->signal, Audience::programs);
  }
}

void RunningJob::watch_due_time(std::optional<Instant> due) {
  due_ = due;
  due_timer_.cancel();
  if (due) due_timer_.set(until(*due), [this] { stop(Ending::time_limit, StopReason::time_limit); });
  watch_warning();
}

void RunningJob::watch_warning() {
  warning_timer_.cancel();
  const auto& warning = job().request().warning;
  if (!due_ || !warning || in_prolog()) return;
  Instant time = *due_ - warning->lead;
  if (time > wall_clock() + Seconds{1}) warned_ = false;  // the limit has been raised since
  if (time <= ready_at_) time = ready_at_ + kEarliestWarning;
  if (warned_) return;
  warning_timer_.set(until(time), [this, warning = *warning] {
    warned_ = true;
    signal({warning.signal, warning.batch_shell_only ? SignalScope::batch_shell : SignalScope::steps});
  });
}

void RunningJob::grant(Step step) {
  // The controller ends, with the run, any step that we do not report.
  if (stop_reason_ || share_on(step.placement, assignment_.node) == nullptr) return;
  if (granted_.insert(step.id).second) add_step(std::move(step)).suspend(suspended_);
}

RunningStep& RunningJob::add_step(Step&& step) {
  const StepId id = step.id;
  return steps_.try_emplace(id, loop_, *tracker_, assignment_, std::move(step)).first->second;
}

void RunningJob::signal(const change::Signal& signal) {
  for (auto& [id, step] : steps_) {
    const bool is_batch = id == StepId::batch;
    if (signal.scope == SignalScope::batch_shell) {
      if (is_batch) step.signal_tasks(signal.signal);
    } else if (signal.scope == SignalScope::everything) {
      step.signal_along_with_script(signal.signal);
    } else if (signal.scope != SignalScope::one_step) {
      if (!is_batch) step.signal_all(signal.signal);
    } else if (id == signal.step && signal.signal == SIGKILL) {
      step.stop(Ending::stopped, StopReason::cancelled, Manner::at_once);
    } else if (id == signal.step) {
      step.signal_all(signal.signal);
    }
  }
}

void RunningJob::evict() {
  if (!stop_reason_)
    outcome_.failure = fmt::format("the job's supervisor on {} got SIGTERM", assignment_.node);
  stop(Ending::lost, StopReason::node_failure);
}

bool RunningJob::hold() {
  holder_timer_.cancel();
  return std::exchange(awaits_holder_, false) || stop_reason_.has_value();
}

void RunningJob::let_go(ExitStatus exit) {
  if (job().request().kind == JobKind::attended) outcome_.exit = exit;
  stop(Ending::exited, StopReason::lead_ended);
}

void RunningJob::lose_holder() { stop(Ending::stopped, StopReason::cancelled); }

// The batch script has the highest id. So tasks get SIGTERM before the srun that would pass it on.
void RunningJob::stop(Ending ending, StopReason reason, Manner manner) {
  if (!stop_reason_) {
    stop_reason_ = reason;
    outcome_.ending = ending;
    watch_due_time(std::nullopt);
    preemption_timer_.cancel();
    if (in_prolog()) bookends_.hurry_prolog();
  }
  for (auto& [id, step] : steps_) step.stop(Ending::stopped, *stop_reason_, manner);
}

Result<> RunningJob::start_step(session::StartTasks start, Relay& relay) {
  RunningStep* granted = step(start.step);
  if (granted == nullptr || !granted->awaits_tasks() || deferred_.contains(start.step)) {
    return fail(fmt::format("step {}.{} was cancelled before its tasks could start on {}", number(job().id),
                            number(start.step), assignment_.node));
  }
  granted->expect_start(relay);
  if (const StepId id = start.step; in_prolog()) {
    deferred_.emplace(id, std::move(start));
  } else {
    start_tasks(*granted, std::move(start));
  }
  return {};
}

void RunningJob::start_tasks(RunningStep& granted, session::StartTasks start) {
  auto plan = plan_step(assignment_, granted.share(), std::move(start));
  granted.start(equip(std::move(plan), granted.share().gpus), granted.relay());
  measure_soon();
}

void RunningJob::stop_step(StepId id, Manner manner) {
  if (stop_reason_ && stop_reason_ != StopReason::lead_ended) return;
  if (RunningStep* running = step(id)) running->stop(Ending::stopped, StopReason::cancelled, manner);
}

Result<host::Birth> RunningJob::fork_helper() {
  constexpr StepId kOfHelpers{number(StepId::batch) + 1};
  if (stop_reason_ || !tracker_) return fail("the job is not running there");
  return tracker_->fork_step(kOfHelpers, 0);
}

RunningStep* RunningJob::step(StepId id) {
  const auto found = steps_.find(id);
  return found == steps_.end() ? nullptr : &found->second;
}

session::UsageReport RunningJob::usage_report() {
  session::UsageReport report{.samples = series_.samples()};
  for (auto& [id, step] : steps_) {
    if (step.awaits_tasks()) continue;
    session::StepUsage& now = report.steps.emplace_back(step.usage_now());
    now.usage = gpus_.of_step(id, now.usage);
  }
  return report;
}

Millis RunningJob::age() const { return std::chrono::floor<Millis>(host::Clock::now() - began_); }

// A stream of short steps must not put off the reading that is already near.
void RunningJob::measure_soon() {
  if (std::exchange(measure_pause_, kFirstPause) != kFirstPause)
    measure_timer_.set(kFirstPause, [this] { measure(); });
}

void RunningJob::measure() {
  const Millis cpu_before = cpu_time();
  std::uint64_t bytes = sessions_.measure();
  if (series_.wants_sample(age())) {
    Usage totals = combined(outcome_.usage, sessions_.usage());
    for (const session::StepUsage& step : usage_report().steps) {
      totals = combined(totals, step.usage);
      bytes += step.memory_bytes;
    }
    series_.see_memory(bytes);
    add_sample(totals);
  } else {
    for (auto& [id, step] : steps_) bytes += step.measure();
    series_.see_memory(bytes);
  }
  outcome_.usage.peak_memory_bytes = std::max(outcome_.usage.peak_memory_bytes, bytes);
  tracker_->enforce_limits();
  for (const auto& [id, step] : steps_) modules_.look_at(*tracker_, id);
  // The owner can continue their own processes, on CPUs that others now have.
  for (auto& [id, step] : steps_) {
    if (suspended_ && !stop_reason_) step.signal_all(SIGSTOP);
  }

  measure_pause_ = std::min(measure_pause_ * 5 / 4, tracker_->longest_pause());
  measure_timer_.set(std::max(measure_pause_, (cpu_time() - cpu_before) * kPausePerCost),
                     [this] { measure(); });
}

void RunningJob::add_sample(const Usage& totals) {
  series_.add(age(), gpus_.of_run(totals), gpus_.take_recent_memory());
}

void RunningJob::reap_children() {
  if (bookends_.busy()) return;
  while (const auto pid = ended_child()) {
    // A task says who it is before it can end, but we may not have listened yet.
    for (auto& [id, step] : steps_) step.read_news();
    const auto owner = tracker_->release(*pid);
    const Reaped process = reap(*pid);
    if (RunningStep* owning = owner ? step(*owner) : nullptr) owning->reaped(process);
  }
}

void RunningJob::settle() {
  for (auto entry = steps_.begin(); entry != steps_.end();) {
    const auto ended = entry->second.settle();
    if (!ended) {
      ++entry;
      continue;
    }
    step_ended(entry->second, *ended);
    steps_.erase(entry);
    entry = steps_.begin();  // the end of the script stops the others
  }
  if (tracker_) tracker_->look_afresh();
  if (phase_ != Phase::steps) return;
  if (stop_reason_ && steps_.empty()) {
    if (!tracker_ || (sessions_.end() && tracker_->clear())) return finish();
    clear_timer_.set(kClearPause, [] {});
  }
  watch_survivors();
}

void RunningJob::watch_survivors() {
  const auto since = told_of_survivors_ ? std::nullopt : tracker_->killing_since();
  if (!since) return survivor_timer_.cancel();
  const auto waited = std::chrono::floor<Millis>(host::Clock::now() - *since);
  const Millis left = assignment_.launch.upkeep.unkillable_after - waited;
  if (left > Millis{0}) return survivor_timer_.set(std::min<Millis>(left, Minutes{1}), [] {});
  std::string processes = host::name_living(tracker_->survivors());
  told_of_survivors_ = !processes.empty();
  if (told_of_survivors_) report_(report::Unkillable{job().run_id(), std::move(processes)});
}

void RunningJob::step_ended(const RunningStep& step, report::StepEnded ended) {
  ended.usage = gpus_.of_step(ended.step, ended.usage);
  gpus_.end_step(ended.step);
  report_(ended);
  if (step.relay() != nullptr) step.relay()->step_over(ended.ending);
  // Of the peak, the series has seen all but what fell between readings.
  if (ended.usage.peak_memory_bytes > outcome_.usage.peak_memory_bytes)
    series_.see_memory(ended.usage.peak_memory_bytes);
  outcome_.usage = combined(outcome_.usage, ended.usage);
  if (ended.ending == Ending::out_of_memory) {
    any_step_out_of_memory_ = true;
    run_out_of_memory_ = run_out_of_memory_ || !step.has_own_limit();
  }
  if (ended.step != StepId::batch) {
    worst_step_ = worse(worst_step_, ended.exit);
    return;
  }
  outcome_.exit = ended.exit;
  if (!stop_reason_) outcome_.failure = step.failure();
  stop(ended.ending, StopReason::lead_ended);
}

// A script that outlives a step with a memory limit of its own has dealt with that step's end.
void RunningJob::finish() {
  phase_ = Phase::epilog;
  measure_timer_.cancel();
  const bool out_of_memory = run_out_of_memory_ || (any_step_out_of_memory_ && !outcome_.exit.ok());
  if (outcome_.ending == Ending::exited && out_of_memory) outcome_.ending = Ending::out_of_memory;
  outcome_.time = wall_clock();
  outcome_.usage = gpus_.of_run(combined(outcome_.usage, sessions_.usage()));
  add_sample(outcome_.usage);
  outcome_.samples = series_.samples();
  outcome_.modules = modules_.finish();
  tmp_.finish();
  bookends_.run_epilog(outcome_.exit, worst_step_, [this](const std::optional<std::string>& failure) {
    if (outcome_.drain_reason.empty()) outcome_.drain_reason = failure.value_or("");
    bookends_.remove_tmp([this] {
      phase_ = Phase::over;
      report_(outcome_);
    });
  });
}

}  // namespace allot::supervisor
