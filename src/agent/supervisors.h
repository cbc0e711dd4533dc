// Starting a run's supervisor, and finding it again.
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

}  // namespace allot::agent
