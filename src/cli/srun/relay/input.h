// What srun reads for its tasks, and the terminal that it may come from.
#pragma once

#include <termios.h>

#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.h"
#include "cli/srun/plan/streams.h"

namespace allot::cli::srun {

class InputSource {
 public:
  // srun's stdin or the file of -i; at its end from the start if no task's input is relayed.
  [[nodiscard]] static Result<InputSource> open(const std::vector<TaskStreams>& streams);

  [[nodiscard]] bool at_end() const { return fd_ < 0; }
  [[nodiscard]] int fd() const { return fd_; }
  // A read would take what is typed for another command. No event tells when this ends.
  [[nodiscard]] bool in_background() const;
  // Requires: fd() is readable. May be empty; an error counts as the end.
  [[nodiscard]] std::string read(std::size_t most_bytes);

 private:
  int fd_ = -1;
  Fd owned_;
};

// The size of the terminal on stdin. Fails if there is none.
[[nodiscard]] Result<wire::session::Resize> terminal_size();

// While it lives, every key goes to the task's own terminal unread, Ctrl-C too.
class RawTerminal {
 public:
  RawTerminal();
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;
  ~RawTerminal();

  // After srun was stopped, since the shell then put its own settings back.
  void renew() const;

 private:
  termios before_{};
  bool is_terminal_;
};

}  // namespace allot::cli::srun
