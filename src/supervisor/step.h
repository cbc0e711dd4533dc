// One step on this node, from its grant until its last process is gone.
//
//   granted --start()--> running --every task has exited--> the rest are killed --> settle() reports the end
//
// stop() may come at any point. While a stop's grace lasts, nothing is killed.
#pragma once

#include "supervisor/helpers/step_mpi.h"
#include "supervisor/launch/news.h"
#include "supervisor/launch/plan.h"
#include "supervisor/relay.h"
#include "supervisor/track/measures.h"
#include "supervisor/track/tracker.h"

namespace allot::supervisor {

// How long srun and salloc have to come for what they were granted.
inline constexpr Seconds kAttachPatience{60};

enum class Manner : std::uint8_t { with_grace, at_once };

class RunningStep {
 public:
  RunningStep(host::EventLoop& loop, Tracker& tracker, const host::Assignment& assignment, Step grant);

  [[nodiscard]] bool awaits_tasks() const { return tasks_.empty() && !ending_; }
  [[nodiscard]] const Share& share() const { return *share_on(grant_.placement, assignment_.node); }
  // `relay` is null for the batch script. It must outlive this step.
  void start(Result<Plan> plan, Relay* relay);
  // srun has come, and start() will follow. If the step is stopped first, `relay` hears of its end.
  void expect_start(Relay& relay) {
    relay_ = &relay;
    limit_timer_.cancel();
  }

  [[nodiscard]] Relay* relay() const { return relay_; }
  // Null if the step has neither PMI nor PMIx.
  [[nodiscard]] StepMpi* mpi() { return mpi_ ? &*mpi_ : nullptr; }

  void read_news();
  void reaped(const Reaped& process);

  // As in Slurm, SIGTERM and SIGKILL add the line that says the step was cancelled.
  void signal_all(int signal);
  void signal_tasks(int signal);
  // The same as signal_all(), for a signal that the batch script's processes get too. The step's srun is then
  // likely to be among them, and what it passes on is left out, so that tasks hear it once.
  void signal_along_with_script(int signal);
  void signal_from_srun(int signal);
  void suspend(bool suspended);

  enum class Audience : std::uint8_t { all, tasks, programs };  // for the last, see track/audience.h
  // Tells of a preemption. Until stop() or forget_notice(), the processes that handle the signal may outlive
  // the tasks, so that a shell which it has killed does not take a half-written checkpoint with it.
  void give_notice(int signal, Audience audience);
  void forget_notice() { notified_.clear(); }
  [[nodiscard]] bool runs_program(std::string_view name);

  // SIGTERM, and SIGKILL when the grace is over. The first call decides the ending.
  void stop(Ending ending, StopReason reason, Manner manner);

  // Takes a reading, and gives the memory in use.
  std::uint64_t measure();
  [[nodiscard]] session::StepUsage usage_now();
  [[nodiscard]] bool has_own_limit() const { return !is_batch() && share().memory_mib > 0; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  // To be called after anything has happened. Once it gives a report, the step is done with.
  [[nodiscard]] std::optional<report::StepEnded> settle();

 private:
  struct Task {
    std::uint32_t rank = 0;
    bool exited = false;
  };

  [[nodiscard]] bool is_batch() const { return grant_.id == StepId::batch; }
  [[nodiscard]] std::vector<pid_t> audience_for(int signal, Audience audience);
  [[nodiscard]] bool is_answering_notice();
  [[nodiscard]] Result<host::Birth> fork_inside();
  [[nodiscard]] Result<> prepare_mpi(Plan& plan);
  // The step's, but for its MPI server, which has to outlive them to remove their files.
  [[nodiscard]] std::vector<pid_t> own_processes();
  void send_to_processes(int signal);
  void take_news(News news);
  void launch_is_over();
  void fail_launch(std::string why, Ending ending = Ending::launch_failed);
  void task_exited(Task& task, ExitStatus exit, bool core_dumped);
  void announce_cancel(StopReason reason);
  void tell_user(const std::string& line);
  void allow(Millis grace);
  void kill();
  [[nodiscard]] report::StepEnded finish();

  host::EventLoop& loop_;
  Tracker& tracker_;
  const host::Assignment& assignment_;
  Step grant_;
  Relay* relay_ = nullptr;
  Fd error_file_;  // the batch script's
  std::optional<StepMpi> mpi_;

  Fd news_;  // open while the tasks are being started
  std::optional<host::Watch> news_watch_;
  std::vector<Task> tasks_;
  std::map<pid_t, std::size_t> live_tasks_;
  std::size_t tasks_left_ = 0;

  std::optional<Ending> ending_;  // if it does not end by itself
  bool in_grace_ = false;
  bool lingered_ = false;
  bool announced_ = false;
  bool suspended_ = false;
  std::optional<std::pair<int, host::Clock::time_point>> echo_;  // a signal that srun may repeat, until then
  std::set<pid_t> notified_;
  ExitStatus exit_;
  std::string failure_;
  host::Timer limit_timer_;  // for srun to come, and then for the step's own time limit
  host::Timer grace_timer_;
  host::Timer recheck_timer_;

  Usage reaped_;
  PeakMemory peak_;
};

}  // namespace allot::supervisor
