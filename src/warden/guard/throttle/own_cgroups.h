// Throttles on a host without systemd: a user's processes are moved to a cgroup beneath the agent's own, and
// afterwards back to where they were. In cgroup v1 that concerns only the cpu hierarchy.
#pragma once

#include "warden/guard/throttle/holds.h"

namespace allot::warden::guard {

// `name` is that of the cgroup which has all the users'. Changes nothing. The error says what the host lacks.
[[nodiscard]] Result<Means> plan_cgroup_hold(const host::CgroupPlace& jobs, const std::string& name,
                                             UserId user);

// Takes in the processes that are not there yet. An error names no user, since all can read a breach.
[[nodiscard]] Result<> tighten(const Hold& hold, CgroupHold& cgroup, const Activity& activity,
                               std::string& cpu_enabled_in, const Save& save);
[[nodiscard]] Result<> undo(const CgroupHold& cgroup, std::string& cpu_enabled_in);

}  // namespace allot::warden::guard
