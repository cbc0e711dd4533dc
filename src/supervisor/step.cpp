#include "supervisor/step.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/os/packets.h"
#include "supervisor/launch/launcher.h"
#include "supervisor/lines.h"
#include "supervisor/track/audience.h"

namespace allot::supervisor {
namespace {

// The last process of a step is nearly always our child, whose end wakes us. This is for the others.
constexpr Millis kRecheckPause{200};
// What the tasks leave behind is often about to end by itself, like the tee of `exec > >(tee log)`.
constexpr Millis kLinger{250};
constexpr Seconds kEchoPatience{2};

}  // namespace

RunningStep::RunningStep(host::EventLoop& loop, Tracker& tracker, const host::Assignment& assignment,
                         Step grant)
    : loop_(loop),
      tracker_(tracker),
      assignment_(assignment),
      grant_(std::move(grant)),
      limit_timer_(loop),
      grace_timer_(loop),
      recheck_timer_(loop) {
  limit_timer_.set(kAttachPatience,
                   [this] { stop(Ending::stopped, StopReason::cancelled, Manner::at_once); });
}

void RunningStep::start(Result<Plan> plan, Relay* relay) {
  relay_ = relay;
  limit_timer_.cancel();
  if (!plan) return fail_launch(plan.error().message);
  if (const auto prepared = prepare_mpi(*plan); !prepared) return fail_launch(prepared.error().message);
  auto ends = packet_socket_pair();
  if (!ends) return fail_launch(ends.error().message);
  Fd ours = std::move(ends->first);
  const Fd theirs = std::move(ends->second);
  for (std::string& mark : tracker_.marks(grant_.id)) plan->forced_variables.push_back(std::move(mark));

  const auto birth = fork_inside();
  if (!birth) {
    // Memory may be short because of the job's own limit.
    const bool nodes_fault = grant_.id == StepId::batch && birth.error().system_code != ENOMEM;
    return fail_launch("cannot start the job's processes: " + birth.error().message,
                       nodes_fault ? Ending::node_fault : Ending::launch_failed);
  }
  if (birth->child == 0) launch(*plan, birth->inside, theirs.get());

  for (const session::Task& task : plan->start.tasks) tasks_.push_back({task.rank});
  tasks_left_ = tasks_.size();
  live_tasks_[birth->child] = tasks_.size() - 1;
  news_ = std::move(ours);
  news_watch_.emplace(loop_, news_.get(), EPOLLIN, [this] { read_news(); });
  if (grant_.time_limit) {
    limit_timer_.set(*grant_.time_limit,
                     [this] { stop(Ending::time_limit, StopReason::time_limit, Manner::with_grace); });
  }
  if (std::exchange(suspended_, false)) suspend(true);
}

Result<host::Birth> RunningStep::fork_inside() {
  return tracker_.fork_step(grant_.id, has_own_limit() ? share().memory_mib << 20 : 0);
}

Result<> RunningStep::prepare_mpi(Plan& plan) {
  if (relay_ == nullptr || plan.start.mpi == MpiSupport::none) return {};
  auto offer = offer_mpi(plan, assignment_);
  ALLOT_TRY(offer);
  mpi_.emplace(loop_, relay_->srun(),
               StepMpi::Step{assignment_, [this] { return fork_inside(); },
                             [this](std::string why) { fail_launch(std::move(why)); }},
               std::move(*offer));
  return {};
}

std::vector<pid_t> RunningStep::own_processes() {
  std::vector<pid_t> pids = tracker_.members(grant_.id);
  if (mpi_) std::erase(pids, mpi_->process());
  return pids;
}

void RunningStep::send_to_processes(int signal) {
  tracker_.signal(grant_.id, signal, mpi_ && signal == SIGKILL ? mpi_->process() : 0);
}

void RunningStep::read_news() {
  while (news_) {
    auto news = receive_news(news_.get());
    if (!news) return;
    take_news(std::move(*news));
  }
}

void RunningStep::take_news(News news) {
  switch (news.kind) {
    case News::Kind::over: return launch_is_over();
    case News::Kind::failed: return fail_launch(std::move(news.text));
    case News::Kind::error_file: error_file_ = std::move(news.streams.back()); return;
    case News::Kind::pmi_socket:
      if (mpi_ && news.task < tasks_.size())
        mpi_->add_pmi_socket(tasks_[news.task].rank, std::move(news.streams.front()));
      return;
    case News::Kind::task_started: break;
  }
  if (news.task >= tasks_.size() || !is_child(news.pid)) return;
  if (relay_ != nullptr) relay_->add_task(tasks_[news.task].rank, std::move(news.streams));
  if (!live_tasks_.emplace(news.pid, news.task).second) return;
  tracker_.add_task(grant_.id, news.pid);
  // It may have been born just after the others were signalled.
  if (ending_ || suspended_) ::kill(news.pid, in_grace_ ? SIGTERM : ending_ ? SIGKILL : SIGSTOP);
}

// A task that has not spoken by now was never started, or was killed first.
void RunningStep::launch_is_over() {
  news_watch_.reset();
  news_.reset();
  std::vector<bool> is_live(tasks_.size());
  for (const auto& [pid, index] : live_tasks_) is_live[index] = true;
  const ExitStatus exit{.signal = in_grace_ ? SIGTERM : SIGKILL};
  for (std::size_t index = 0; index < tasks_.size(); ++index) {
    if (!is_live[index] && !tasks_[index].exited) task_exited(tasks_[index], exit, false);
  }
  if (relay_ != nullptr) relay_->all_tasks_added();
  if (mpi_) mpi_->all_tasks_added();
}

void RunningStep::fail_launch(std::string why, Ending ending) {
  if (ending_) return;
  ending_ = ending;
  failure_ = std::move(why);
  exit_ = {.code = 1};
  kill();
  tell_user(error_line(assignment_.node, failure_));
}

void RunningStep::reaped(const Reaped& process) {
  reaped_ = combined(reaped_, process.usage);
  if (mpi_) mpi_->reaped(process);
  if (const auto task = live_tasks_.extract(process.pid)) {
    task_exited(tasks_[task.mapped()], process.exit, process.core_dumped);
  }
}

void RunningStep::task_exited(Task& task, ExitStatus exit, bool core_dumped) {
  task.exited = true;
  --tasks_left_;
  if (ending_ == Ending::launch_failed) exit = exit_;
  exit_ = worse(exit_, exit);
  if (relay_ == nullptr) return;
  const bool out_of_memory = exit.shell_status() == 128 + SIGKILL && tracker_.oom_kills(grant_.id) > 0;
  const bool told_to_end = (ending_ && ending_ != Ending::launch_failed) || !notified_.empty();
  if (mpi_) mpi_->catch_up();
  relay_->task_exited({task.rank, exit, core_dumped, out_of_memory, told_to_end});
}

void RunningStep::signal_all(int signal) {
  if (signal == SIGTERM || signal == SIGKILL) announce_cancel(StopReason::cancelled);
  send_to_processes(signal);
}

void RunningStep::signal_along_with_script(int signal) {
  echo_ = {signal, host::Clock::now() + kEchoPatience};
  signal_all(signal);
}

void RunningStep::signal_from_srun(int signal) {
  const auto echo = std::exchange(echo_, std::nullopt);
  if (!echo || echo->first != signal || echo->second < host::Clock::now()) signal_all(signal);
}

void RunningStep::signal_tasks(int signal) {
  if (signal == SIGTERM || signal == SIGKILL) announce_cancel(StopReason::cancelled);
  for (const auto& [pid, index] : live_tasks_) ::kill(pid, signal);
}

void RunningStep::suspend(bool suspended) {
  if (ending_ || std::exchange(suspended_, suspended) == suspended) return;
  tracker_.signal(grant_.id, suspended ? SIGSTOP : SIGCONT);
  if (suspended) {
    limit_timer_.pause();
  } else {
    limit_timer_.resume();
  }
}

void RunningStep::give_notice(int signal, Audience audience) {
  read_news();
  tracker_.look_afresh();
  const std::vector<pid_t> pids = audience_for(signal, audience);
  for (const pid_t pid : pids) {
    if (host::handles_signal(pid, signal)) notified_.insert(pid);
  }
  const auto send = [&](int sent) {
    if (audience == Audience::all) return send_to_processes(sent);
    for (const pid_t pid : pids) ::kill(pid, sent);
  };
  if (!suspended_) send(SIGCONT);  // a suspended job's CPUs are another's
  send(signal);
}

std::vector<pid_t> RunningStep::audience_for(int signal, Audience audience) {
  std::vector<pid_t> pids = own_processes();
  if (audience == Audience::tasks) std::erase_if(pids, [&](pid_t pid) { return !live_tasks_.contains(pid); });
  if (audience != Audience::programs) return pids;
  std::vector<Listener> processes;
  processes.reserve(pids.size());
  for (const pid_t pid : pids) {
    const auto process = host::find_process(pid);
    if (!process) continue;
    processes.push_back({pid, process->parent, live_tasks_.contains(pid), host::handles_signal(pid, signal),
                         host::reads_pipe(pid)});
  }
  return audience_among(processes);
}

bool RunningStep::is_answering_notice() {
  if (notified_.empty()) return false;
  const std::vector<pid_t> pids = tracker_.members(grant_.id);
  return std::any_of(pids.begin(), pids.end(), [&](pid_t pid) { return notified_.contains(pid); });
}

bool RunningStep::runs_program(std::string_view name) {
  tracker_.look_afresh();
  const std::vector<pid_t> pids = tracker_.members(grant_.id);
  return std::any_of(pids.begin(), pids.end(), [&](pid_t pid) {
    const auto process = host::find_process(pid);
    return process && process->name == name && !process->zombie;
  });
}

void RunningStep::stop(Ending ending, StopReason reason, Manner manner) {
  const bool ended_by_itself = !tasks_.empty() && tasks_left_ == 0 && !is_answering_notice();
  forget_notice();
  if (!ending_ && !ended_by_itself) {
    read_news();
    announce_cancel(reason);
    ending_ = ending;
    limit_timer_.cancel();
    allow(assignment_.launch.kill_wait);
    // In this order, a suspended process does no more work before it hears of its end.
    if (manner == Manner::with_grace) tracker_.signal(grant_.id, SIGTERM);
    if (manner == Manner::with_grace) tracker_.signal(grant_.id, SIGCONT);
  }
  if (manner == Manner::at_once) kill();
}

void RunningStep::allow(Millis grace) {
  in_grace_ = true;
  grace_timer_.set(grace, [this] { kill(); });
}

void RunningStep::kill() {
  in_grace_ = false;
  grace_timer_.cancel();
  send_to_processes(SIGKILL);
}

void RunningStep::announce_cancel(StopReason reason) {
  const bool leads = grant_.placement.front().node == assignment_.node;
  if (!leads || tasks_.empty() || std::exchange(announced_, true)) return;
  tell_user(cancelled_line(assignment_.node, grant_.run.job, grant_.id, reason, wall_clock()));
}

void RunningStep::tell_user(const std::string& line) {
  if (relay_ != nullptr) relay_->notice(line);
  if (error_file_) write_as(assignment_.launch.job.submission->owner, error_file_.get(), line + '\n');
}

std::uint64_t RunningStep::measure() {
  if (tasks_.empty()) return 0;
  const host::MemoryReading reading = tracker_.memory(grant_.id);
  peak_.see(reading);
  return reading.own_bytes;
}

session::StepUsage RunningStep::usage_now() {
  session::StepUsage now{grant_.id, static_cast<std::uint32_t>(tasks_.size()), reaped_, measure()};
  for (const pid_t pid : tracker_.members(grant_.id)) {
    now.usage = combined(now.usage, host::usage_of(pid));
    now.pids.push_back(static_cast<std::uint32_t>(pid));
  }
  now.usage.peak_memory_bytes = peak_.estimate(now.usage);
  return now;
}

std::optional<report::StepEnded> RunningStep::settle() {
  if (awaits_tasks() || news_ || tasks_left_ > 0) return std::nullopt;
  if (own_processes().empty()) return !mpi_ || mpi_->wind_up() ? std::optional{finish()} : std::nullopt;
  if (!is_answering_notice()) {
    if (!ending_ && !std::exchange(lingered_, true)) allow(kLinger);
    if (!in_grace_) kill();
  }
  recheck_timer_.set(kRecheckPause, [] {});
  return std::nullopt;
}

report::StepEnded RunningStep::finish() {
  measure();
  if (const auto kills = tracker_.oom_kills(grant_.id); kills > 0) {
    ending_ = Ending::out_of_memory;
    const Share& limited =
        has_own_limit() ? share() : *share_on(assignment_.launch.job.run->placement, assignment_.node);
    tell_user(oom_kill_line(assignment_.node, grant_.run.job, grant_.id, kills));
    tell_user(memory_limit_line(assignment_.node, grant_.run.job, grant_.id, limited.memory_mib));
  }
  tracker_.end_step(grant_.id);
  Usage usage = reaped_;
  usage.peak_memory_bytes = peak_.estimate(reaped_);
  return {grant_.run, grant_.id, wall_clock(), ending_.value_or(Ending::exited), exit_, usage};
}

}  // namespace allot::supervisor
