#include <csignal>

#include "base/overloaded.h"
#include "cluster.h"

namespace allot::simulation {
namespace {

namespace action = agent::action;

const Occasion kDiesBetweenActions = fault("an agent dies between two actions");
const Occasion kDiesBeforeSpawning = fault("an agent dies between recording and spawning");
const Occasion kCannotSpawn = fault("a node cannot start a supervisor");
const Occasion kStillborn = fault("a supervisor dies before it writes anything");
const Occasion kWritesLost = fault("a power cut undoes writes to the spool");
const Occasion kAdopted = path("a new agent finds a running job");
const Occasion kStoppedLaunch = path("a launch comes already stopped");
const Occasion kStrayKilled = path("a run that was given up is killed");
const Occasion kRebootOrdered = path("a node reboots as it was told");

}  // namespace

Machine::Machine(Cluster& cluster, std::string name)
    : link(cluster, *this), cluster_(cluster), world_(cluster.world), name_(std::move(name)) {}

std::optional<RunId> Machine::any_run() const {
  if (!processes_.empty()) return processes_.begin()->first;
  return spool_.empty() || !is_on_ ? std::nullopt : std::optional{spool_.begin()->first};
}

void Machine::boot() {
  if (std::exchange(is_on_, true)) return;
  ++boots_;
  world_.say(name_, "boots");
  start_agent();
}

void Machine::cut_power() {
  if (!std::exchange(is_on_, false)) return;
  world_.say(name_, "is off");
  link.cut(0s);
  kill_agent();
  while (!processes_.empty()) end_processes(processes_.begin()->first);
  if (!world_.strikes(kWritesLost, 2, name_)) return;
  spool_.merge(last_erased_);
  for (auto& [run, journal] : spool_) journal.resize(world_.dice.below(journal.size() + 1));
}

void Machine::cycle_power() {
  if (!is_on_) return;
  cut_power();
  world_.after(world_.span_up_to(3min), [this] { boot(); });
}

void Machine::kill_agent() {
  if (!ledger_) return;
  ledger_.reset();
  ++agents_;
  link.lose_agent();
  world_.after(world_.span_up_to(2min), [this, boots = boots_] {
    if (is_on_ && boots == boots_) start_agent();
  });
}

void Machine::kill_a_supervisor() {
  auto& [run, process] = *std::next(processes_.begin(), world_.dice.below(processes_.size()));
  if (std::exchange(process.is_supervised, false)) lose_supervisor(run);
}

void Machine::start_agent() {
  world_.say(name_, "its agent starts");
  std::vector<agent::Found> found;
  for (const auto& [run, journal] : spool_) {
    found.push_back({{name_, run}, runs(run) && processes_.at(run).is_supervised, journal});
    if (found.back().supervised) world_.count(kAdopted, name_);
  }
  link.gain_agent();
  carry_out(ledger_.emplace().recover(found, {name_}, {.boot_id = boot_id(), .machine = name_}));
}

void Machine::obey(const Order& order) {
  const auto* reboot = std::get_if<order::Reboot>(&order.body);
  if (reboot == nullptr || reboot->boot_id != boot_id()) return carry_out(ledger_->ordered(order));
  world_.count(kRebootOrdered, name_);
  cycle_power();
}

void Machine::carry_out(const agent::Actions& actions) {
  const Overloaded perform{
      [&](const action::Spawn& spawning) { spawn(spawning); },
      [&](const action::Instruct& instructing) {
        const auto process = processes_.find(instructing.key.run);
        if (process != processes_.end() && process->second.is_supervised)
          instruct(process->second, instructing.instruction);
      },
      [&](const action::Sweep& sweeping) { sweep(sweeping.key); },
      [&](const action::Save& saving) { spool_[saving.key.run].emplace_back(saving.ended); },
      [&](const action::Erase& erasing) {
        last_erased_.clear();
        last_erased_.insert(spool_.extract(erasing.key.run));
      },
      [&](const action::Repeat& repeating) {
        const auto journal = spool_.find(repeating.key.run);
        carry_out(ledger_->repeated(repeating.key, journal != spool_.end() ? journal->second : Journal{}));
      },
      [&](const Report& report) { link.send_up(report); }};
  for (const agent::Action& each : actions) {
    if (ledger_ && world_.strikes(kDiesBetweenActions, 150, name_)) kill_agent();
    if (ledger_) std::visit(perform, each);
  }
}

void Machine::spawn(const action::Spawn& spawning) {
  const RunId run = spawning.key.run;
  if (spool_.contains(run) || world_.strikes(kCannotSpawn, 25, name_)) {
    if (!spool_.contains(run)) cluster_.auditor.harmed(run);
    return carry_out(ledger_->heard(
        spawning.key, report::RunEnded{run, world_.now(clock), Ending::node_fault, {.code = 1}, "no room"}));
  }
  spool_[run] = {host::Launched{.owner = spawning.launch.job.user(), .boot_id = boot_id()}};
  if (world_.strikes(kDiesBeforeSpawning, 40, name_)) return kill_agent();
  if (world_.strikes(kStillborn, 40, name_)) return lose_supervisor(run);
  supervise(spawning.launch);
}

void Machine::sweep(const agent::RunKey& key) {
  ask_ledger(world_.span_up_to(10s), [this, key](agent::Ledger& ledger) {
    if (runs(key.run)) end_processes(key.run);
    return ledger.swept(key, world_.now(clock));
  });
}

void Machine::ask_ledger(Millis delay, std::function<agent::Actions(agent::Ledger&)> question) {
  if (!ledger_) return;
  world_.after(delay, [this, agent = agents_, question = std::move(question)] {
    if (agent == agents_) carry_out(question(*ledger_));
  });
}

void Machine::supervise(const order::Launch& launch) {
  const RunId run = launch.job.run_id();
  if (!launch.control.stop) cluster_.auditor.began(name_, launch);
  Process& process = processes_[run] = {.serial = ++serials_, .job = launch.job, .outcome = {.run = run}};
  if (launch.control.stop) {
    world_.count(kStoppedLaunch, name_);
  } else {
    spool_[run].emplace_back(host::Started{});
    if (launch.job.run->placement.front().node == name_) start_script(process);
  }
  control(process, launch.control);
}

// The command that holds an allocation behaves as a script does, but is no step.
void Machine::start_script(Process& process) {
  test::Dice& dice = world_.dice;
  const Millis span = dice.one_in(3) ? world_.span_up_to(10s) : Seconds{dice.from(10, 100)};
  const ExitStatus exit{.code = dice.one_in(6) ? static_cast<int>(dice.from(1, 9)) : 0};
  if (process.job.request().kind == JobKind::batch) start_step(process, StepId::batch, span, exit);
  later(process, span, [this, exit](Process& own) {
    if (!own.is_stopping) own.outcome.exit = exit;
    stop(own, Ending::exited, 100ms);
  });
  for (std::uint32_t left = dice.one_in(3) ? dice.from(1, 4) : 0; left > 0; --left)
    later(process, world_.span_up_to(span), [this](Process& own) { cluster_.users.run_step(own.job); });
}

void Machine::instruct(Process& process, const host::Instruction& instruction) {
  if (const auto* wanted = std::get_if<order::Control>(&instruction)) return control(process, *wanted);
  const auto* grant = std::get_if<order::GrantStep>(&instruction);
  if (grant == nullptr || process.is_stopping || !process.granted.insert(grant->step.id).second) return;
  cluster_.auditor.step_began(name_, grant->step);
  start_step(process, grant->step.id, Seconds{world_.dice.from(1, 20)}, {});
}

// A supervisor reads the wall clock once, and then waits by a steady one.
void Machine::control(Process& process, const order::Control& control) {
  if (control.stop) {
    if (control.kill_at_once && control.stop == StopReason::node_failure) world_.count(kStrayKilled, name_);
    return stop(process, control.stop == StopReason::time_limit ? Ending::time_limit : Ending::stopped,
                control.kill_at_once ? 100ms : 30s);
  }
  const Instant due = control.due.value_or(Instant::max());
  const Instant end = std::min(due, control.grace_until.value_or(due));
  if (end == Instant::max()) return process.stop_at.reset();
  process.stop_at = std::max(end - clock.error, world_.now());
  process.stop_as = end == due ? Ending::time_limit : Ending::stopped;
  later(process, *process.stop_at - world_.now(), [this](Process& own) {
    if (own.stop_at == world_.now()) stop(own, own.stop_as, 30s);
  });
}

void Machine::start_step(Process& process, StepId step, Millis span, ExitStatus exit) {
  process.steps.emplace(step, world_.now());
  later(process, span, [this, step, exit](Process& own) {
    if (own.steps.contains(step)) end_step(own, step, Ending::exited, exit);
  });
}

void Machine::end_step(Process& process, StepId step, Ending ending, ExitStatus exit) {
  const Usage usage{.user_cpu = world_.now() - process.steps.extract(step).mapped()};
  process.outcome.usage.user_cpu += usage.user_cpu;
  const report::StepEnded ended{process.outcome.run, step, world_.now(clock), ending, exit, usage};
  cluster_.auditor.step_ended(name_, ended);
  write(ended.run, ended);
}

// Processes take up to `most` to go.
void Machine::stop(Process& process, Ending ending, Millis most) {
  if (!std::exchange(process.is_stopping, true)) {
    process.outcome.ending = ending;
    if (ending != Ending::exited) process.outcome.exit = {.signal = SIGTERM};
  }
  later(process, world_.span_up_to(most), [this](Process& own) { finish(own); });
}

void Machine::finish(Process& process) {
  while (!process.steps.empty())
    end_step(process, process.steps.begin()->first, Ending::stopped, {.signal = SIGTERM});
  report::RunEnded outcome = process.outcome;
  outcome.time = world_.now(clock);
  cluster_.auditor.ended(name_, outcome);
  end_processes(outcome.run);
  write(outcome.run, outcome);
}

void Machine::write(RunId run, const host::Record& record) {
  if (const auto journal = spool_.find(run); journal != spool_.end()) journal->second.push_back(record);
  ask_ledger(1ms, [this, run, record](agent::Ledger& ledger) { return ledger.heard({name_, run}, record); });
}

// Its processes go on, until an agent sweeps them up.
void Machine::lose_supervisor(RunId run) {
  world_.say(name_, "run {} has no supervisor", name_of(run));
  cluster_.auditor.harmed(run);
  ask_ledger(1ms, [this, run, journal = spool_[run]](agent::Ledger& ledger) {
    return ledger.supervisor_gone({name_, run}, journal);
  });
}

void Machine::end_processes(RunId run) {
  processes_.erase(run);
  cluster_.auditor.gone(name_, run);
}

void Machine::later(const Process& process, Millis delay, std::function<void(Process&)> action) {
  world_.after(delay, [this, run = process.outcome.run, serial = process.serial, action = std::move(action)] {
    const auto found = processes_.find(run);
    if (found != processes_.end() && found->second.serial == serial && found->second.is_supervised)
      action(found->second);
  });
}

}  // namespace allot::simulation
