// One run on this node: its steps, its time limit, its grace when it is preempted, and the decision of how it
// ended.
//
//   prolog --passed--> steps run --stop(), and no process is left--> epilog --> RunEnded
//
// Commands may come during the prolog. The tasks that they ask for start once it has passed.
#pragma once

#include "host/logins.h"
#include "supervisor/gpu/run_gpus.h"
#include "supervisor/logins/sessions.h"
#include "supervisor/modules/run_modules.h"
#include "supervisor/step.h"
#include "supervisor/tmp/run_tmp.h"
#include "supervisor/track/bookends.h"

namespace allot::supervisor {

class RunningJob {
 public:
  using Reporter = std::function<void(const host::Record&)>;

  RunningJob(host::EventLoop& loop, const host::Assignment& assignment, Fd gpu_sampler, Reporter reporter);

  // Starts the prolog, and after it the script, if this node has one to run.
  void begin(const host::RunFolder& folder);

  void control(const order::Control& control);
  void grant(Step step);
  void signal(const change::Signal& signal);
  // The supervisor itself was told to end.
  void evict();

  // Whether the caller is now the command that holds the allocation. It ends that with one of the next two.
  [[nodiscard]] bool hold();
  void let_go(ExitStatus exit);
  void lose_holder();

  [[nodiscard]] Result<> start_step(session::StartTasks start, Relay& relay);
  // srun has left, or asks for this. That does not cut short the grace of a job that is being stopped, in
  // which srun gets SIGTERM too.
  void stop_step(StepId id, Manner manner);
  // Forks a process that is within the run's limits and ends with it, but belongs to none of its steps.
  [[nodiscard]] Result<host::Birth> fork_helper();
  // Null if it is over.
  [[nodiscard]] RunningStep* step(StepId id);
  [[nodiscard]] session::UsageReport usage_report();

  // For ssh sessions. The second gives the session's variables, and requires Standing::running.
  [[nodiscard]] host::LoginAnswer answer_login() const;
  [[nodiscard]] Result<std::vector<std::string>> take_in_session(pid_t leader, const host::RunFolder& folder);
  void measure_sessions() { sessions_.measure(); }
  // The namespace of its private /tmp, or -1.
  [[nodiscard]] int mounts() const { return tmp_.mounts(); }

  void reap_children();
  // To be called after anything has happened.
  void settle();

  [[nodiscard]] std::optional<StopReason> stopped_for() const { return stop_reason_; }
  [[nodiscard]] bool in_prolog() const { return phase_ == Phase::prolog; }
  [[nodiscard]] const Identity& owner() const { return job().submission->owner; }
  [[nodiscard]] bool over() const { return phase_ == Phase::over; }
  // It ended by itself, with no fault of its launch or its node.
  [[nodiscard]] bool went_well() const {
    return outcome_.ending == Ending::exited && outcome_.drain_reason.empty();
  }

 private:
  enum class Phase : std::uint8_t { prolog, steps, epilog, over };

  [[nodiscard]] JobKind kind_here() const;
  void end_prolog(const host::RunFolder& folder, std::optional<std::string> failure);
  void start_script(const host::RunFolder& folder);
  [[nodiscard]] Result<Plan> equip(Result<Plan> plan, const IndexSet& gpus);
  void start_tasks(RunningStep& granted, session::StartTasks start);
  void watch_warning();
  void watch_survivors();
  [[nodiscard]] const Job& job() const { return assignment_.launch.job; }
  [[nodiscard]] Result<> enclose(const host::RunFolder& folder);
  RunningStep& add_step(Step&& step);
  void fail_launch(std::string why);
  void stop(Ending ending, StopReason reason, Manner manner = Manner::with_grace);
  void watch_due_time(std::optional<Instant> due);
  void watch_grace(std::optional<Instant> end);
  void announce_preemption();
  void measure();
  void add_sample(const Usage& totals);
  void measure_soon();
  void step_ended(const RunningStep& step, report::StepEnded ended);
  void finish();
  [[nodiscard]] Millis age() const;

  host::EventLoop& loop_;
  const host::Assignment& assignment_;
  Reporter report_;
  std::unique_ptr<Tracker> tracker_;  // null if the run could not begin
  std::map<StepId, RunningStep> steps_;
  std::set<StepId> granted_;
  std::map<StepId, session::StartTasks> deferred_;  // until the prolog has passed
  RunGpus gpus_;
  RunModules modules_;
  RunTmp tmp_;
  Sessions sessions_;
  Bookends bookends_;
  Phase phase_ = Phase::steps;
  Instant ready_at_;  // the run's start, or the end of its prolog
  std::optional<Instant> due_;

  bool awaits_holder_ = false;
  bool suspended_ = false;
  bool warned_ = false;
  bool giving_way_ = false;
  std::optional<StopReason> stop_reason_;
  report::RunEnded outcome_;  // its usage is that of the steps that are over
  bool any_step_out_of_memory_ = false;
  bool run_out_of_memory_ = false;
  bool told_of_survivors_ = false;
  ExitStatus worst_step_;

  host::Clock::time_point began_ = host::Clock::now();
  SampleSeries series_;
  Millis measure_pause_{0};
  host::Timer measure_timer_;
  host::Timer due_timer_;
  host::Timer warning_timer_;
  host::Timer preemption_timer_;
  host::Timer holder_timer_;
  host::Timer clear_timer_;
  host::Timer survivor_timer_;
};

}  // namespace allot::supervisor
