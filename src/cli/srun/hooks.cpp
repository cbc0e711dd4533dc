#include "cli/srun/hooks.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "base/os/links.h"
#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/common/process.h"
#include "model/limits.h"

namespace allot::cli::srun {
namespace {

constexpr std::string_view kTaskMarker = "--as-task-between";

void set_variable(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) return;
  ::setenv(std::string(trim(assignment.substr(0, equals))).c_str(),
           std::string(assignment.substr(equals + 1)).c_str(), 1);
}

void replace_with_null(int stream) { ::dup2(::open("/dev/null", O_RDWR | O_CLOEXEC), stream); }

// "export NAME=value", "unset NAME" or "print TEXT". As in Slurm, any other line is ignored.
void obey(std::string_view line) {
  const std::string_view verb = line.substr(0, line.find_first_of(" \t"));
  std::string_view rest = line.substr(verb.size());
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  if (verb == "export") set_variable(rest);
  if (verb == "unset") ::unsetenv(std::string(trim(rest)).c_str());
  if (verb == "print") std::ignore = write_all(STDOUT_FILENO, std::string(rest) + '\n');
}

Result<ExitStatus> run_task_prolog(const std::string& program) {
  auto pipe = make_pipe();
  ALLOT_TRY(pipe);
  const auto child = spawn({program}, [&] {
    replace_with_null(STDIN_FILENO);
    ::dup2(pipe->write_end.get(), STDOUT_FILENO);
  });
  ALLOT_TRY(child);
  pipe->write_end.reset();
  const auto orders = read_all(pipe->read_end.get(), limits::kEnvironmentBytes);
  pipe->read_end.reset();
  const ExitStatus exit = reap(*child);
  ALLOT_TRY(orders);
  for (const std::string_view line : split(*orders, '\n')) obey(line);
  return exit;
}

// Slurm's status for a task that cannot be started is the errno.
int report_exec_failure(const Error& error) {
  print_error("execve(): " + error.message);
  return error.system_code;
}

int end_like(ExitStatus exit) {
  if (exit.signal != 0) {
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    std::signal(exit.signal, SIG_DFL);
    ::raise(exit.signal);
  }
  return exit.shell_status();
}

// Signals for a task go to its whole process group, so the command gets them without our help.
int run_before_epilog(const Command& command, const std::string& epilog) {
  ExitStatus exit;
  {
    const SignalQueue outlived{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2};
    const auto task = spawn(command, [] {});
    exit = task ? reap(*task) : ExitStatus{.code = report_exec_failure(task.error())};
    const auto hook = spawn({epilog}, [] {
      replace_with_null(STDIN_FILENO);
      replace_with_null(STDOUT_FILENO);
    });
    if (!hook) print_error("--task-epilog failed: " + hook.error().message);
    if (const int status = hook ? reap(*hook).shell_status() : 0; status != 0) {
      print_error(fmt::format("--task-epilog failed status={}", status));
    }
  }
  return end_like(exit);
}

}  // namespace

Result<> run_step_hook(const std::string& program, const Command& command,
                       const jobenv::Environment& variables) {
  if (program.empty()) return {};
  Command words{program};
  words.insert(words.end(), command.begin(), command.end());
  const auto child = spawn(words, [&] {
    for (const std::string& variable : variables) set_variable(variable);
  });
  ALLOT_TRY(child);
  const int status = reap(*child).shell_status();
  if (status != 0) return fail(fmt::format("rc = {}", status));
  return {};
}

Result<Command> task_hook_prefix(const submit::StepOptions& options) {
  if (options.task_prolog.empty() && options.task_epilog.empty()) return Command{};
  const auto folder = own_program_folder();
  ALLOT_TRY(folder);
  return Command{*folder + "/../../bin/srun", std::string(kTaskMarker), options.task_prolog,
                 options.task_epilog};
}

std::optional<int> run_as_task(int argc, char** argv) {
  if (argc < 5 || argv[1] != kTaskMarker) return std::nullopt;
  const std::string prolog = argv[2];
  const std::string epilog = argv[3];
  const Command command(argv + 4, argv + argc);
  const auto prepared = prolog.empty() ? ExitStatus{} : run_task_prolog(prolog);
  if (!prepared || !prepared->ok()) {
    print_error(prepared ? fmt::format("--task-prolog failed status={}", prepared->shell_status())
                         : "--task-prolog failed: " + prepared.error().message);
    return prepared ? prepared->shell_status() : 1;
  }
  return epilog.empty() ? report_exec_failure(exec(command)) : run_before_epilog(command, epilog);
}

}  // namespace allot::cli::srun
