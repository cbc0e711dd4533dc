// Running other programs, and taking signals as data, in a command that has one thread.
#pragma once

#include <sys/signalfd.h>
#include <sys/types.h>

#include <csignal>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.h"
#include "model/job/usage.h"

namespace allot::cli {

// While it lives, these signals are blocked and wait here to be read.
class SignalQueue {
 public:
  SignalQueue(std::initializer_list<int> signals);
  SignalQueue(const SignalQueue&) = delete;
  SignalQueue& operator=(const SignalQueue&) = delete;
  ~SignalQueue();

  // Readable when a signal waits.
  [[nodiscard]] int fd() const { return fd_.get(); }
  [[nodiscard]] std::optional<signalfd_siginfo> take();
  [[nodiscard]] signalfd_siginfo await();

 private:
  sigset_t mask_before_{};
  Fd fd_;
};

// False for Ctrl-C and the like, which the terminal sends to every process in the foreground.
[[nodiscard]] inline bool sent_by_process(const signalfd_siginfo& signal) { return signal.ssi_code <= 0; }

// Replaces this process, looking `command` up on PATH, with no signal blocked. Returns only if that fails.
[[nodiscard]] Error exec(const std::vector<std::string>& command);

// Starts a child, which calls `prepare` and then exec(). Fails if exec() does.
[[nodiscard]] Result<pid_t> spawn(const std::vector<std::string>& command,
                                  const std::function<void()>& prepare);

// From the status of waitpid(), for a child that has ended.
[[nodiscard]] ExitStatus exit_status_of(int wait_status);

// Blocks until the child has ended.
ExitStatus reap(pid_t child);

struct Pipe {
  Fd read_end;
  Fd write_end;
};

// Both ends are close-on-exec.
[[nodiscard]] Result<Pipe> make_pipe();

// Opens /dev/null as whichever of stdin, stdout and stderr is closed, so that no socket or pipe takes its
// place.
void fill_standard_streams();

}  // namespace allot::cli
