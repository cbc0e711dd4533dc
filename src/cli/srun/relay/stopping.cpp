// RunningStep's answers to signals and to the passing of time: all the ways in which srun ends a step early.
#include <fmt/core.h>

#include "cli/srun/relay/running_step.h"

namespace allot::cli::srun {
namespace {

namespace session = wire::session;

constexpr Seconds kSecondInterruptWithin{1};
constexpr Seconds kGraceAfterInterrupt{2};
constexpr Seconds kGraceAfterClosedPipe{1};
constexpr Seconds kPatienceWithReader{2};

bool take_if_due(std::optional<SteadyTime>& timer) {
  if (!timer || steady_now() < *timer) return false;
  timer.reset();
  return true;
}

}  // namespace

void RunningStep::on_signal(int signal) {
  switch (signal) {
    case SIGINT: return on_interrupt();
    case SIGQUIT: tell_now("Quit"); [[fallthrough]];
    case SIGHUP:
    case SIGTERM: force_termination(); return send_to_all(session::StopTasks{});
    case SIGUSR1:
    case SIGUSR2: return send_to_all(session::SignalTasks{signal});
    case SIGCONT:
      if (terminal_) terminal_->renew();
      [[fallthrough]];
    case SIGWINCH:
      if (const auto size = terminal_size(); terminal_ && size) send_to_all(*size);
      return;
    default: return;
  }
}

void RunningStep::on_interrupt() {
  if (aborted_by_user_) {
    abandoned_ = true;
    return;
  }
  const SteadyTime now = steady_now();
  const Timer previous = std::exchange(last_interrupt_, now);
  const bool aborts =
      options_.step.quit_on_interrupt || (previous && now - *previous <= kSecondInterruptWithin);
  if (!aborts && !options_.step.disable_status) {
    tell_now("interrupt (one more within 1 sec to abort)");
    for (const std::string& state : board_.states()) tell_now(step_name_ + ' ' + state);
    return;
  }
  tell_now("sending Ctrl-C to " + step_name_);
  send_to_all(session::SignalTasks{SIGINT});
  if (!aborts) return;
  aborted_by_user_ = true;
  force_termination();
  kill_at_ = now + kGraceAfterInterrupt;
}

void RunningStep::on_timers() {
  if (take_if_due(report_at_)) report_ends();
  if (take_if_due(name_deserter_at_)) name_deserter();
  if (take_if_due(kill_at_)) send_to_all(session::StopTasks{});
  if (take_if_due(wait_ends_at_) && !terminating_ && !board_.all_ended()) {
    inform(fmt::format("First task exited {}s ago", options_.step.wait->count()));
    for (const std::string& state : board_.states()) inform(step_name_ + ' ' + state);
    terminate(false);
    announce_abort();
  }
  const bool progress = output_.write_some();
  mind_closed_pipe();
  if (!give_up_output_at_ || (!progress && steady_now() < *give_up_output_at_)) return;
  if (!progress) output_.abandon_blocked();
  output_.write_some();
  give_up_output_at_ = steady_now() + kPatienceWithReader;
}

// As in a local pipeline, the writers get SIGPIPE. One that ignores it would there see its writes fail, which
// cannot be passed on, so it is ended if it goes on writing.
void RunningStep::mind_closed_pipe() {
  if (std::exchange(bytes_refused_, output_.bytes_refused()) == output_.bytes_refused()) return;
  if (!pipe_closed_at_) {
    pipe_closed_at_ = steady_now();
    send_to_all(session::SignalTasks{SIGPIPE});
  } else if (!terminating_ && steady_now() - *pipe_closed_at_ > kGraceAfterClosedPipe) {
    terminate(true);
  }
}

void RunningStep::terminate(bool gently) {
  terminating_ = true;
  inform("launch/slurm: _step_signal: Terminating " + step_name_);
  if (!board_.all_ended()) send_to_all(session::StopTasks{gently});
}

void RunningStep::force_termination() {
  if (give_up_output_at_) return;
  terminating_ = true;
  give_up_output_at_ = steady_now() + kPatienceWithReader;
  tell_now("forcing job termination");
  announce_abort();
}

void RunningStep::announce_abort() {
  if (std::exchange(abort_announced_, true)) return;
  inform("Job step aborted: Waiting up to 32 seconds for job step to finish.");
}

// The answer to a key must not wait behind output that nobody is reading.
void RunningStep::tell_now(std::string_view message) {
  if (!options_.quiet) output_.say_first(fmt::format("srun: {}", message));
}

}  // namespace allot::cli::srun
