#include "agent/supervisors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <set>

#include "host/processes.h"
#include "wire/framing.h"
#include "wire/unix_socket.h"

namespace allot::agent {
namespace {

// In memory, so that the job's environment is not left on the disk, and whole before the supervisor starts.
Result<Fd> assignment_file(const host::Assignment& assignment) {
  Fd file{::memfd_create("assignment", MFD_CLOEXEC)};
  if (!file) return fail_errno("memfd_create");
  ALLOT_TRY(write_all(file.get(), wire::to_frame(assignment)));
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

// Without a cgroup, the run's processes are those with its mark, their children, and whatever shares a
// session with them. Only the owner's count, since anybody can copy a mark.
bool sweep_marked(const host::RunFolder& folder, UserId owner) {
  auto others = host::processes_of(number(owner));
  std::set<pid_t> pids;
  std::set<pid_t> sessions;
  const auto take = [&](const auto& belongs) {
    return std::erase_if(others, [&](const host::Process& process) {
      if (process.zombie || !belongs(process)) return false;
      pids.insert(process.pid);
      sessions.insert(process.session);
      return true;
    });
  };
  take([&](const host::Process& process) {
    return host::variable_of(process.pid, host::kMarkVariable).starts_with(folder.path() + '/');
  });
  const auto related = [&](const host::Process& process) {
    return pids.contains(process.parent) || sessions.contains(process.session);
  };
  while (take(related) > 0) {
  }
  for (const pid_t pid : pids) ::kill(pid, SIGKILL);
  return pids.empty();
}

}  // namespace

Result<Fd> spawn_supervisor(Nursery& nursery, const host::RunFolder& folder,
                            const host::Assignment& assignment, const std::string& boot_id) {
  ALLOT_TRY(folder.create({assignment.launch.job.user(), assignment.cgroup, boot_id}));
  const auto file = assignment_file(assignment);
  ALLOT_TRY(file);
  const auto listener = wire::listen_unix(folder.socket(), 0600);
  ALLOT_TRY(listener);
  auto link = wire::connect_unix(folder.socket());
  ALLOT_TRY(link);
  const host::RunKey key{assignment.node, assignment.launch.job.run_id()};
  ALLOT_TRY(nursery.fork_supervisor(key, file->get(), listener->get()));
  return link;
}

Result<Fd> find_supervisor(const host::RunFolder& folder) {
  auto link = wire::connect_unix(folder.socket());
  const int code = link ? 0 : link.error().system_code;
  if (code == ENOENT || code == ECONNREFUSED) return Fd{};
  return link;
}

bool sweep(const host::RunFolder& folder, const host::Launched& launched) {
  if (launched.cgroup.kind == wire::Containment::polling) return sweep_marked(folder, launched.owner);
  const host::Cgroup cgroup{launched.cgroup};
  cgroup.kill();
  return cgroup.remove();
}

}  // namespace allot::agent
