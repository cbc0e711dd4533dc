// Giving up root's rights for a user's.
#pragma once

#include "base/result.h"
#include "model/job/request.h"

namespace allot::host {

// For good, and for a process of one thread. The user cannot then trace it. A process that is not root stays
// who it is, and fails unless that is the user.
[[nodiscard]] Result<> assume(const Identity& identity);

}  // namespace allot::host
