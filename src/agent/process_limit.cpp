#include "agent/process_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/text/strings.h"
#include "host/cgroups/cgroup_mounts.h"
#include "host/files.h"

namespace allot::agent {
namespace {

rlim_t limit_in(const std::string& file) {
  return parse_u64(trim(host::read_small(file))).value_or(RLIM_INFINITY);
}

rlim_t room_for_processes(pid_t nursery) {
  rlim_t room = std::min(limit_in("/proc/sys/kernel/pid_max"), limit_in("/proc/sys/kernel/threads-max"));
  const auto v1 = host::cgroup_of(nursery, "pids");
  const auto own = v1 ? v1 : host::cgroup_of(nursery, "");
  if (!own) return room;
  for (std::string path = own->path; path.size() >= own->mount.size(); path = host::parent_of(path))
    room = std::min(room, limit_in(path + "/pids.max"));
  return room;
}

}  // namespace

void bound_each_users_processes(pid_t nursery) {
  rlimit limit{};
  if (::geteuid() != 0 || ::prlimit(nursery, RLIMIT_NPROC, nullptr, &limit) != 0) return;
  limit.rlim_max = std::min(limit.rlim_max, room_for_processes(nursery) / 4 * 3);
  limit.rlim_cur = std::min(limit.rlim_cur, limit.rlim_max);
  ::prlimit(nursery, RLIMIT_NPROC, &limit, nullptr);
}

}  // namespace allot::agent
