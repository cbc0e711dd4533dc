// Giving up root's rights for a user's.
#pragma once

#include "base/result.h"
#include "model/job/request.h"

namespace allot::host {

// False if it has the id that the kernel takes for "leave it as it is", by which a process would stay root.
[[nodiscard]] bool is_possible(const Identity& identity);

// For good, and for a process of one thread. The user cannot then trace it. A process that is not root stays
// who it is, and fails unless that is the user.
[[nodiscard]] Result<> assume(const Identity& identity);

}  // namespace allot::host
