// Finds a run's processes where there is no cgroup, and they are not our descendants.
#pragma once

#include <sys/types.h>

#include <string_view>
#include <vector>

#include "base/ids.h"

namespace allot::host {

// Those whose kMarkVariable begins with `mark`, their children, and whatever shares a session with them. Only
// the owner's count, since anybody can copy a mark.
[[nodiscard]] std::vector<pid_t> marked_processes(std::string_view mark, UserId owner);

}  // namespace allot::host
