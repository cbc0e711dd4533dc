// salloc: obtains a job, runs a command here with the job's variables, and gives the job back.
#include <fmt/core.h>
#include <poll.h>
#include <pwd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/text/strings.h"
#include "cli/allocation/allocation.h"
#include "cli/allocation/interruptible.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/submit/request.h"

namespace allot::cli {
namespace {

using submit::Options;

constexpr Seconds kWaitWorthABell{10};

// The terminal, if salloc began in its foreground. The command shares salloc's process group, so Ctrl-C,
// Ctrl-Z and pipelines work as for any command. But a shell moves to a group of its own, and may die or stop
// without giving the terminal back.
class Foreground {
 public:
  Foreground()
      : owned_(::tcgetpgrp(STDIN_FILENO) == ::getpgrp() && ::tcgetattr(STDIN_FILENO, &settings_) == 0) {}

  // Does nothing if the user has since sent salloc to the background.
  void reclaim_from(pid_t command) const {
    const pid_t holder = ::tcgetpgrp(STDIN_FILENO);
    const bool abandoned = holder == command || (::kill(-holder, 0) != 0 && errno == ESRCH);
    if (!owned_ || (holder != ::getpgrp() && !abandoned)) return;
    const SignalQueue from_background{SIGTTOU};
    ::tcsetpgrp(STDIN_FILENO, ::getpgrp());
    ::tcsetattr(STDIN_FILENO, TCSADRAIN, &settings_);
  }

  // A shell's `suspend` stops salloc too, so that the user's own shell gets its prompt.
  void stop_along_with(pid_t command) const {
    if (!owned_ || ::getpgid(command) != command) return;
    reclaim_from(command);
    ::kill(0, SIGTSTP);
    if (::tcgetpgrp(STDIN_FILENO) == ::getpgrp()) ::tcsetpgrp(STDIN_FILENO, command);
    ::kill(-command, SIGCONT);
  }

 private:
  termios settings_{};
  bool owned_;
};

std::string users_shell() {
  if (const char* shell = std::getenv("SHELL"); shell != nullptr && *shell != '\0') return shell;
  const passwd* entry = ::getpwuid(::geteuid());
  return entry != nullptr && *entry->pw_shell != '\0' ? entry->pw_shell : "/bin/sh";
}

Result<pid_t> start_command(const Options& options, const Allocation& allocation, jobenv::Environment base) {
  if (!options.job.work_dir.empty() && ::chdir(allocation.job().request().work_dir.c_str()) != 0) {
    return fail_errno(printable(options.job.work_dir));
  }
  auto own = jobenv::job_variables(allocation.job(), allocation.cluster());
  // Slurm's salloc, unlike its sbatch, does not tell of the partition's default.
  if (!options.job.resources.memory) {
    std::erase_if(own, [](const std::string& variable) { return variable.starts_with("SLURM_MEM_PER_"); });
  }
  auto variables = jobenv::overlay(std::move(base), own);
  std::vector<char*> entries;
  entries.reserve(variables.size() + 1);
  for (std::string& variable : variables) entries.push_back(variable.data());
  entries.push_back(nullptr);
  const auto command = options.command.empty() ? std::vector{users_shell()} : options.command;
  auto child = spawn(command, [&] {
    environ = entries.data();
    for (const int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_DFL);  // a shell ignores them for `&`
  });
  if (child || child.error().system_code != ENOENT) return child;
  return fail(fmt::format("_fork_command: Unable to find command \"{}\"", printable(command.front())));
}

// Slurm's rule: the ways in which people end a shell count as success.
int exit_code(ExitStatus exit) {
  if (exit.signal == 0) return exit.code;
  const bool by_user =
      exit.signal == SIGHUP || exit.signal == SIGINT || exit.signal == SIGQUIT || exit.signal == SIGKILL;
  return by_user ? 0 : 1;
}

// Follows the command until it ends.
class Attendant {
 public:
  Attendant(const Options& options, Allocation& allocation, SignalQueue& signals)
      : options_(options), allocation_(allocation), signals_(signals) {}

  [[nodiscard]] int run(jobenv::Environment environment) {
    const auto command = start_command(options_, allocation_, std::move(environment));
    if (!command) {
      print_error(command.error().message);
      relinquish({.code = 1});
      return 1;
    }
    command_ = *command;
    while (true) {
      std::array<pollfd, 2> wanted{{{signals_.fd(), POLLIN, 0}, {allocation_.fd(), POLLIN, 0}}};
      ::poll(wanted.data(), wanted.size(), -1);
      notice_revocation();
      if (const auto signal = signals_.take()) {
        if (const auto status = on_signal(*signal)) return *status;
      }
    }
  }

 private:
  // salloc's exit status, if it is done.
  [[nodiscard]] std::optional<int> on_signal(const signalfd_siginfo& signal) {
    const auto number = static_cast<int>(signal.ssi_signo);
    if (number == SIGCHLD) return on_child();
    if (number == SIGHUP) {
      ::kill(command_, SIGHUP);
      relinquish({});
      return 1;
    }
    if (number != SIGPIPE && sent_by_process(signal)) ::kill(command_, number);
    return std::nullopt;
  }

  [[nodiscard]] std::optional<int> on_child() {
    int status = 0;
    if (::waitpid(command_, &status, WNOHANG | WUNTRACED) != command_) return std::nullopt;
    if (WIFSTOPPED(status)) {
      terminal_.stop_along_with(command_);
      return std::nullopt;
    }
    terminal_.reclaim_from(command_);
    const ExitStatus exit = exit_status_of(status);
    relinquish(exit);
    return exit_code(exit);
  }

  void notice_revocation() {
    const auto reason = allocation_.take_revocation();
    if (!reason) return;
    const auto job = number(allocation_.job().id);
    say(*reason == StopReason::time_limit
            ? fmt::format("Job {} has exceeded its time limit and its allocation has been revoked.", job)
            : fmt::format("Job allocation {} has been revoked.", job));
    if (*reason == StopReason::preempted && !options_.quiet) {
      const SignalQueue from_background{SIGTTOU};
      print_warning(fmt::format("job {} was preempted", job));
    }
    if (const auto signal = options_.allocation.kill_command) ::kill(command_, *signal);
  }

  void relinquish(ExitStatus exit) {
    if (allocation_.fd() < 0) return;
    say(fmt::format("Relinquishing job allocation {}", number(allocation_.job().id)));
    allocation_.release(exit, signals_);
  }

  // While a shell has the terminal, `stty tostop` would stop salloc for writing to it.
  void say(std::string_view message) const {
    const SignalQueue from_background{SIGTTOU};
    inform(options_, message);
  }

  const Options& options_;
  Allocation& allocation_;
  SignalQueue& signals_;
  Foreground terminal_;
  pid_t command_ = 0;
};

// A shell ignores SIGTERM, which is what -K without a value gives.
void choose_kill_signal(Options& options) {
  auto& signal = options.allocation.kill_command;
  if (signal == SIGTERM && options.command.empty() && ::isatty(STDIN_FILENO) != 0) signal = SIGHUP;
}

}  // namespace

int salloc_main(int argc, char** argv) {
  fill_standard_streams();
  auto options = submit::read_options(submit::Program::salloc, argc, argv);
  if (!options) return options.error().status;
  choose_kill_signal(*options);
  if (const auto cluster = submit::check_cluster(*options); !cluster) return submit::report(cluster.error());
  auto context = submit::make_process_context(*options, submit::Enclosing::forget);
  if (!context) return submit::report(context.error());

  SignalQueue signals{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGUSR1, SIGUSR2};
  const SteadyTime asked = steady_now();
  auto allocation = Allocation::obtain(*options, signals);
  if (!allocation) return allocation.error().status;
  if (!allocation->take_hold(*options)) return 1;
  inform(*options, fmt::format("Granted job allocation {}", number(allocation->job().id)));
  if (options->allocation.bell.value_or(steady_now() - asked > kWaitWorthABell) &&
      ::isatty(STDOUT_FILENO) != 0) {
    print("\a");
  }
  if (options->allocation.no_shell) return 0;
  return Attendant{*options, *allocation, signals}.run(std::move(context->environment));
}

}  // namespace allot::cli
