// Which processes of a batch script are sent a signal that is meant for its programs.
#pragma once

#include <sys/types.h>

#include <vector>

namespace allot::supervisor {

struct Listener {
  pid_t pid = 0;
  pid_t parent = 0;
  bool is_script = false;  // the process that the script began as
  bool handles_signal = false;
  bool reads_pipe = false;
};

// All of them, but if a program handles the signal, not those that serve it and would only die: the shells
// that wait for it, and the likes of the tee in `program | tee log`. The script comes first, since a shell
// stops at a child's death by SIGINT only if it has already had its own.
[[nodiscard]] std::vector<pid_t> audience_among(const std::vector<Listener>& processes);

}  // namespace allot::supervisor
