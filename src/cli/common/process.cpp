#include "cli/common/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "base/os/exhaustion.h"
#include "base/text/strings.h"

namespace allot::cli {

SignalQueue::SignalQueue(std::initializer_list<int> signals) {
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : signals) sigaddset(&wanted, signal);
  ::sigprocmask(SIG_BLOCK, &wanted, &mask_before_);
  // The kernel reaps the children of a process that ignores SIGCHLD, and a parent may have left it so.
  if (sigismember(&wanted, SIGCHLD) == 1) std::signal(SIGCHLD, SIG_DFL);
  fd_.reset(::signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!fd_) throw_errno();
}

SignalQueue::~SignalQueue() {
  // What is still queued came too late to matter, and unblocking it would end the process.
  while (take()) {
  }
  ::sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

std::optional<signalfd_siginfo> SignalQueue::take() {
  signalfd_siginfo signal{};
  if (::read(fd_.get(), &signal, sizeof signal) != sizeof signal) return std::nullopt;
  return signal;
}

signalfd_siginfo SignalQueue::await() {
  while (true) {
    if (const auto signal = take()) return *signal;
    pollfd wanted{fd(), POLLIN, 0};
    ::poll(&wanted, 1, -1);
  }
}

Error exec(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execvp(arguments.front(), arguments.data());
  return fail_errno(printable(command.front())).value();
}

Result<pid_t> spawn(const std::vector<std::string>& command, const std::function<void()>& prepare) {
  auto failure = make_pipe();
  ALLOT_TRY(failure);
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child < 0) return fail_errno("fork");
  if (child == 0) {
    prepare();
    const int code = exec(command).system_code;
    ::_exit(::write(failure->write_end.get(), &code, sizeof code) < 0 ? 126 : 127);
  }
  failure->write_end.reset();
  int code = 0;
  if (::read(failure->read_end.get(), &code, sizeof code) != sizeof code) return child;
  reap(child);
  errno = code;
  return fail_errno(printable(command.front()));
}

ExitStatus exit_status_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {.signal = WTERMSIG(wait_status)};
  return {.code = WEXITSTATUS(wait_status)};
}

ExitStatus reap(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return exit_status_of(status);
}

Result<Pipe> make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
  return Pipe{Fd{ends[0]}, Fd{ends[1]}};
}

void fill_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);  // takes the lowest free number
  }
}

}  // namespace allot::cli
