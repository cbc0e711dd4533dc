#include "supervisor/track/children.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "host/files.h"

namespace allot::supervisor {
namespace {

constexpr int kJustLook = WEXITED | WNOHANG | WNOWAIT;

Millis to_millis(timeval time) { return Millis{time.tv_sec * 1000 + (time.tv_usec + 500) / 1000}; }

}  // namespace

bool has_children() {
  siginfo_t child{};
  return ::waitid(P_ALL, 0, &child, kJustLook) == 0;
}

bool is_child(pid_t pid) {
  siginfo_t child{};
  return pid > 0 && ::waitid(P_PID, pid, &child, kJustLook) == 0;
}

std::optional<pid_t> ended_child() {
  siginfo_t child{};
  if (::waitid(P_ALL, 0, &child, kJustLook) != 0 || child.si_pid == 0) return std::nullopt;
  return child.si_pid;
}

// Only root may read a zombie's I/O counts, but waiting adds them to our own.
Reaped reap(pid_t ended) {
  int status = 0;
  rusage used{};
  const std::string before = host::read_small("/proc/self/io");
  ::wait4(ended, &status, 0, &used);
  const std::string after = host::read_small("/proc/self/io");
  const auto growth = [&](const char* key, std::uint64_t our_own) {
    const std::uint64_t base = host::value_of(before, key) + our_own;
    return std::max(host::value_of(after, key), base) - base;
  };
  return {
      .pid = ended,
      .exit = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)} : ExitStatus{WEXITSTATUS(status)},
      .core_dumped = WIFSIGNALED(status) && WCOREDUMP(status),
      .usage = {.user_cpu = to_millis(used.ru_utime),
                .system_cpu = to_millis(used.ru_stime),
                .peak_memory_bytes = static_cast<std::uint64_t>(used.ru_maxrss) * 1024,
                .read_bytes = growth("rchar", before.size()),
                .written_bytes = growth("wchar", 0)}};
}

bool await_child(pid_t child, Millis patience) {
  sigset_t child_signal;
  sigset_t mask_before;
  ::sigemptyset(&child_signal);
  ::sigaddset(&child_signal, SIGCHLD);
  ::sigprocmask(SIG_BLOCK, &child_signal, &mask_before);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  bool reaped = false;
  while (!(reaped = ::waitpid(child, nullptr, WNOHANG) != 0)) {
    const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
    if (left.count() <= 0) break;
    const timespec pause{left / Seconds{1}, (left % Seconds{1}).count()};
    ::sigtimedwait(&child_signal, nullptr, &pause);
  }
  ::kill(::getpid(), SIGCHLD);  // in case the one that we took was about another child
  ::sigprocmask(SIG_SETMASK, &mask_before, nullptr);
  return reaped;
}

}  // namespace allot::supervisor
