#include "supervisor/launch/launcher.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/os/starting.h"
#include "base/text/strings.h"
#include "jobenv/variables.h"
#include "supervisor/helpers/helper_link.h"
#include "supervisor/helpers/mpi_offer.h"
#include "supervisor/launch/news.h"
#include "supervisor/launch/streams.h"
#include "supervisor/launch/user.h"
#include "supervisor/lines.h"
#include "supervisor/modules/step_modules.h"

namespace allot::supervisor {
namespace {

using jobenv::Environment;

// What all tasks share.
struct Stage {
  StepFiles files;
  Environment environment;
  std::vector<std::string> warnings;
};

std::optional<std::string_view> value_in(const Environment& environment, std::string_view name_and_sign) {
  for (const std::string& variable : environment) {
    if (variable.starts_with(name_and_sign)) return std::string_view{variable}.substr(name_and_sign.size());
  }
  return std::nullopt;
}

[[noreturn]] void give_up(const Error& error) {
  send_news(kKeptFd, {.kind = News::Kind::failed, .text = error.message});
  ::_exit(1);
}

void complain(const Plan& plan, std::string_view text) {
  std::ignore = write_all(STDERR_FILENO, error_line(plan.node, text) + '\n');
}

// A batch script's standard error is opened first, so that it can say what else went wrong.
Result<> enter_and_open(const Plan& plan, StepFiles& files) {
  using Folders = StepFiles::Folders;
  Result<> entered;
  if (::chdir(plan.start.work_dir.c_str()) != 0) {
    entered = fail_errno("cannot enter the working folder " + plan.start.work_dir);
  }
  if (plan.is_batch()) {
    const session::Route& route = plan.start.tasks.front().error;
    const auto opened = files.open_output(route, entered ? Folders::create : Folders::must_exist);
    if (!opened) return entered ? opened : entered;
    send_news(kKeptFd,
              {.kind = News::Kind::error_file, .streams = {Fd{}, Fd{}, Fd{::dup(files.output(route))}}});
  }
  ALLOT_TRY(entered);
  for (const session::Task& task : plan.start.tasks) {
    ALLOT_TRY(files.open_output(task.output, Folders::create));
    ALLOT_TRY(files.open_output(task.error, Folders::create));
    ALLOT_TRY(files.open_input(task.input));
  }
  return {};
}

Environment from_login(const Plan& plan, std::vector<std::string>& warnings) {
  const Account account = account_of(plan.owner.user);
  auto login = login_environment(account);
  if (!login) warnings.push_back(login.error().message + "; the job runs without its profile");
  Environment environment = login ? std::move(*login) : bare_environment(account);
  // A profile knows nothing of an allot that runs from a build folder or a private prefix.
  const std::string path{value_in(environment, "PATH=").value_or("/usr/bin:/bin")};
  const auto folders = split(path, ':');
  if (std::find(folders.begin(), folders.end(), plan.commands_dir) != folders.end()) return environment;
  return jobenv::overlay(std::move(environment), {fmt::format("PATH={}:{}", plan.commands_dir, path)});
}

bool is_working_folder(const std::string& path) {
  struct stat there{};
  struct stat here{};
  return ::stat(path.c_str(), &there) == 0 && ::stat(".", &here) == 0 && there.st_dev == here.st_dev &&
         there.st_ino == here.st_ino;
}

Environment step_environment(const Plan& plan, std::vector<std::string>& warnings) {
  const ProcessContext& context = plan.start.context;
  Environment environment = context.on_login_environment
                                ? jobenv::overlay(from_login(plan, warnings), context.environment)
                                : context.environment;
  if (!plan.site_variables.empty()) environment = jobenv::overlay(plan.site_variables, environment);
  Environment corrections;
  if (const auto folder = value_in(environment, "PWD="); folder && !is_working_folder(std::string(*folder))) {
    corrections.push_back("PWD=" + plan.start.work_dir);
  }
  // As in Slurm, TMPDIR is always set, and made if it is missing.
  const std::string scratch{value_in(environment, "TMPDIR=").value_or("")};
  const bool usable = !scratch.empty() && (::mkdir(scratch.c_str(), 0700) == 0 || errno == EEXIST);
  if (!usable && !scratch.empty()) {
    warnings.push_back(fmt::format("Unable to create TMPDIR [{}]: {}", scratch, std::strerror(errno)));
    warnings.emplace_back("Setting TMPDIR to /tmp");
  }
  if (!usable) corrections.emplace_back("TMPDIR=/tmp");
  return corrections.empty() ? environment : jobenv::overlay(std::move(environment), corrections);
}

// As in Slurm: on PATH, and failing that in the working folder.
std::string find_program(const std::string& name, const Environment& environment) {
  if (name.find('/') != name.npos) return name;
  for (const auto folder : split(value_in(environment, "PATH=").value_or("/usr/bin:/bin"), ':')) {
    std::string path = fmt::format("{}/{}", folder, name);
    struct stat file{};
    if (::stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) && ::access(path.c_str(), X_OK) == 0)
      return path;
  }
  return name;
}

// The program that a script's first line names, and its one argument if it has any.
std::vector<std::string> interpreter_of(const std::string& script) {
  const Fd file{::open(script.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  std::string head(256, '\0');
  head.resize(std::max<ssize_t>(::read(file.get(), head.data(), head.size()), 0));
  if (!head.starts_with("#!")) return {};
  const std::string_view line = trim(std::string_view{head}.substr(2, head.find('\n') - 2));
  const auto gap = line.find_first_of(" \t");
  if (gap == line.npos) return {std::string(line)};
  return {std::string(line.substr(0, gap)), std::string(trim(line.substr(gap)))};
}

// As in Slurm, a task that cannot be executed exits with the error's number.
[[noreturn]] void execute(const Plan& plan, std::vector<std::string> command,
                          const Environment& environment) {
  command.front() = find_program(command.front(), environment);
  const std::string program = command.front();
  const auto variables = pointers_to(environment);
  ::execve(program.c_str(), pointers_to(command).data(), variables.data());
  int error = errno;
  const auto interpreter = interpreter_of(program);
  // The spool may be on a file system that is mounted noexec.
  const bool by_hand = plan.is_batch() && error == EACCES && !interpreter.empty();
  if (by_hand) {
    command.insert(command.begin(), interpreter.begin(), interpreter.end());
    ::execve(command.front().c_str(), pointers_to(command).data(), variables.data());
    error = errno;
  }
  std::string culprit = program.starts_with('.') ? plan.start.work_dir + '/' + program : program;
  if (by_hand || (error == ENOENT && !interpreter.empty()))
    culprit = "bad interpreter(" + interpreter.front() + ')';
  complain(plan, fmt::format("execve(): {}: {}", culprit, std::strerror(error)));
  if (error == EAGAIN) complain(plan, "you have too many processes on this node; see `ulimit -Hu` in a job");
  ::_exit(error);
}

// Gives the number of the task's end, which is above those that shell scripts use for their own files.
int open_pmi_socket(std::uint32_t index) {
  constexpr int kLowestNumber = 10;
  auto ends = make_socket_pair();
  if (!ends) give_up(ends.error());
  const int inherited = ::fcntl(ends->theirs.get(), F_DUPFD, kLowestNumber);
  if (inherited < 0) give_up(fail_errno("cannot make a socket for PMI").value());
  send_news(kKeptFd, {News::Kind::pmi_socket, index, ::getpid(), {std::move(ends->ours)}});
  return inherited;
}

[[noreturn]] void become_task(const Plan& plan, const Stage& stage, std::uint32_t index) {
  const session::Task& task = plan.start.tasks[index];
  auto relayed = connect_streams(plan.start, task, stage.files);
  if (!relayed) give_up(relayed.error());
  send_news(kKeptFd, {News::Kind::task_started, index, ::getpid(), std::move(*relayed)});
  if (index == 0) {
    for (const std::string& warning : stage.warnings) complain(plan, warning);
  }
  Environment own = task.environment;
  own.insert(own.end(), plan.forced_variables.begin(), plan.forced_variables.end());
  own.push_back(fmt::format("SLURM_TASK_PID={}", ::getpid()));
  if (has_pmi(plan.start.mpi)) own.push_back(fmt::format("PMI_FD={}", open_pmi_socket(index)));
  Environment environment = jobenv::overlay(stage.environment, own);
  bind_to(task.cpus);
  apply_limits(plan.start.context.limits);
  execute(plan, task.command.empty() ? plan.start.command : task.command, environment);
}

// fork(), but the child is the supervisor's, which so learns how each task ends.
pid_t fork_sibling() { return static_cast<pid_t>(::syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0)); }

}  // namespace

void launch(const Plan& plan, const Result<>& inside, int news_socket) {
  drop_oom_protection();
  if (const auto became = become(plan.owner, news_socket); !became) give_up(became.error());
  if (!inside) give_up({"cannot enter the job's cgroup: " + inside.error().message});
  restore_signals();
  ::umask(plan.start.context.umask);

  Stage stage{StepFiles{plan.start.append}};
  if (const auto ready = enter_and_open(plan, stage.files); !ready) give_up(ready.error());
  stage.environment = step_environment(plan, stage.warnings);
  if (plan.modules) {
    if (const auto given = give_modules(plan, stage.environment, stage.warnings); !given)
      give_up(given.error());
  }

  const auto last = static_cast<std::uint32_t>(plan.start.tasks.size() - 1);
  for (std::uint32_t index = 0; index < last; ++index) {
    const pid_t sibling = fork_sibling();
    if (sibling < 0) give_up(fail_errno("cannot start a task").value());
    if (sibling == 0) become_task(plan, stage, index);
  }
  become_task(plan, stage, last);
}

}  // namespace allot::supervisor
