// Starting a run's supervisor, finding it again, and clearing up after one that vanished.
#pragma once

#include "agent/nursery.h"
#include "host/spool.h"

namespace allot::agent {

// Records the launch, has the supervisor started, and gives the connection to it. The socket is made first
// and inherited, so whenever nobody listens on it, no supervisor of this run exists or will.
[[nodiscard]] Result<Fd> spawn_supervisor(Nursery& nursery, const host::RunFolder& folder,
                                          const host::Assignment& assignment, const std::string& boot_id);

// Empty if there is none.
[[nodiscard]] Result<Fd> find_supervisor(const host::RunFolder& folder);

// Kills the processes of a run that has no supervisor. Call it until it says that none is left.
[[nodiscard]] bool sweep(const host::RunFolder& folder, const host::Launched& launched);

}  // namespace allot::agent
