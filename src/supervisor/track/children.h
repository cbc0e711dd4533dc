// This process's children. The supervisor is a subreaper, so every orphan of its job becomes one, and when it
// has none the job has no process left.
#pragma once

#include <sys/types.h>

#include <optional>

#include "model/job/usage.h"

namespace allot::supervisor {

struct Reaped {
  pid_t pid = 0;
  ExitStatus exit;
  bool core_dumped = false;
  // With the descendants that it waited for. The peak is that of the largest one, mapped files included.
  Usage usage;
};

// These two count one that has ended and is not yet reaped.
[[nodiscard]] bool has_children();
[[nodiscard]] bool is_child(pid_t pid);

// One that has ended, which stays to be examined and reaped.
[[nodiscard]] std::optional<pid_t> ended_child();
[[nodiscard]] Reaped reap(pid_t ended);

// Reaps the child if it ends in time.
bool await_child(pid_t child, Millis patience);

}  // namespace allot::supervisor
