// Keeps a job that forks without end from taking every process id of its host.
#pragma once

#include <sys/types.h>

namespace allot::agent {

// Under root's daemon, lowers the nursery's RLIMIT_NPROC to three quarters of the processes that the kernel
// and its cgroups allow. Jobs inherit that as a hard limit, which the kernel applies to all processes and
// threads of one user together, and never to root. Unlike a cgroup for each job, it costs a launch nothing.
void bound_each_users_processes(pid_t nursery);

}  // namespace allot::agent
