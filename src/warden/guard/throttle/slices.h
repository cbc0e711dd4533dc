// Throttles through systemd: runtime properties of the user's slice. No process is moved, and no file of a
// cgroup is written. A limit of the administrator's that is lower stays, and a higher one comes back.
#pragma once

#include "warden/guard/throttle/holds.h"

namespace allot::warden::guard {

// Whether systemd is the first process of this PID namespace, and so the owner of its cgroups.
[[nodiscard]] bool is_under_systemd();

// The error says what the host lacks.
[[nodiscard]] Result<Means> plan_slice_hold();

// Costs a few reads while the limits hold. An error names no user, since all can read a breach.
[[nodiscard]] Result<> tighten(const Hold& hold, SliceHold& slice, const Activity& activity,
                               const Save& save);
[[nodiscard]] Result<> undo(const Hold& hold, const SliceHold& slice);

}  // namespace allot::warden::guard
