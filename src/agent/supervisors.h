// Starting a run's supervisor, finding it again, and clearing up after one that vanished.
#pragma once

#include <sys/types.h>

#include "host/spool.h"

namespace allot::agent {

struct Spawned {
  pid_t pid = 0;
  Fd link;
};

// Records the launch and then starts the supervisor, with `log` as its standard error. The socket is made
// first and inherited, so whenever nobody listens on it, no supervisor of this run exists or will.
[[nodiscard]] Result<Spawned> spawn_supervisor(const std::string& program, const host::RunFolder& folder,
                                               const host::Assignment& assignment, int log);

// Empty if there is none.
[[nodiscard]] Result<Fd> find_supervisor(const host::RunFolder& folder);

// Kills the processes of a run that has no supervisor. Call it until it says that none is left.
[[nodiscard]] bool sweep(const host::RunFolder& folder, const host::Launched& launched);

}  // namespace allot::agent
