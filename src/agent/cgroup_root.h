// The cgroup that holds all runs of one cluster on this host. It lies beneath the nursery's, which is the
// daemon's own unless another has been delegated to the jobs.
#pragma once

#include <optional>
#include <string>

#include "host/cgroups/cgroup.h"

namespace allot::agent {

// Moves the process to the cgroup of that path, as /proc/PID/cgroup spells it, in each hierarchy that has
// one.
[[nodiscard]] Result<> move_to_cgroup(pid_t process, const std::string& path);

// Makes it, or finds it again after a restart. The error says why this host has to poll instead.
//
// cgroup v2 gives controllers only to the children of a cgroup without processes. So any that are in the
// nursery's cgroup are first moved to a child of it, where the same limits hold.
[[nodiscard]] Result<host::CgroupPlace> make_cgroup_root(pid_t nursery, const std::string& name,
                                                         bool confine_cpus);

// Undoes all that, unless runs are left in it.
void remove_cgroup_root(const host::CgroupPlace& root);

// The lowest limit of this process's cgroup and of those above it.
[[nodiscard]] std::optional<std::uint64_t> own_memory_limit();

}  // namespace allot::agent
