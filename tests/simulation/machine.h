// A node: the agent's real ledger, with stand-ins for the spool, the supervisors and the jobs' processes.
#pragma once

#include "agent/ledger.h"
#include "link.h"

namespace allot::simulation {

// A run's supervisor, and the processes that it has started.
struct Process {
  std::uint64_t serial = 0;  // a broken product may start one run twice
  Job job;
  bool is_supervised = true;
  std::set<StepId> granted;
  std::map<StepId, Instant> steps;  // those that run, and since when
  std::optional<Instant> stop_at;   // by the true time; a Control moves it
  Ending stop_as = Ending::time_limit;
  bool is_stopping = false;
  report::RunEnded outcome;
};

class Machine {
 public:
  Machine(Cluster& cluster, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_on() const { return is_on_; }
  [[nodiscard]] bool has_agent() const { return ledger_.has_value(); }
  [[nodiscard]] bool is_busy() const { return !processes_.empty(); }
  // One that has processes, or is in the spool.
  [[nodiscard]] std::optional<RunId> any_run() const;
  [[nodiscard]] bool runs(RunId run) const { return processes_.contains(run); }

  void boot();
  void cut_power();
  // It boots again by itself, and so does a killed agent.
  void cycle_power();
  void kill_agent();
  // Requires: is_busy().
  void kill_a_supervisor();

  // Requires: has_agent().
  void obey(const Order& order);

  Clock clock;
  Link link;

 private:
  using Journal = std::vector<host::Record>;

  // The agent's side, as agent/keeper.cpp has it.
  void start_agent();
  void carry_out(const agent::Actions& actions);
  void spawn(const agent::action::Spawn& spawning);
  void sweep(const agent::RunKey& key);
  // Not if this agent has died by then.
  void ask_ledger(Millis delay, std::function<agent::Actions(agent::Ledger&)> question);
  [[nodiscard]] std::string boot_id() const { return "boot " + std::to_string(boots_); }

  // The supervisors' side, as supervisor/run.cpp has it.
  void supervise(const order::Launch& launch);
  void start_script(Process& process);
  void instruct(Process& process, const host::Instruction& instruction);
  void control(Process& process, const order::Control& control);
  void start_step(Process& process, StepId step, Millis span, ExitStatus exit);
  void end_step(Process& process, StepId step, Ending ending, ExitStatus exit);
  void stop(Process& process, Ending ending, Millis most);
  void finish(Process& process);
  void write(RunId run, const host::Record& record);
  void lose_supervisor(RunId run);
  void end_processes(RunId run);
  // Not if its supervisor has gone by then.
  void later(const Process& process, Millis delay, std::function<void(Process&)> action);

  Cluster& cluster_;
  World& world_;
  std::string name_;
  bool is_on_ = false;
  std::uint32_t boots_ = 0;
  std::uint32_t agents_ = 0;  // counts their deaths
  std::uint64_t serials_ = 0;
  std::optional<agent::Ledger> ledger_;
  std::map<RunId, Journal> spool_;
  std::map<RunId, Journal> last_erased_;  // a power cut may bring it back
  std::map<RunId, Process> processes_;
};

}  // namespace allot::simulation
