#include "agent/supervisors.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <set>

#include "host/processes.h"
#include "wire/framing.h"
#include "wire/unix_socket.h"

namespace allot::agent {
namespace {

// The copy cannot be overwritten while the child's own descriptors are put in place.
Fd out_of_the_way(int fd) { return Fd{::fcntl(fd, F_DUPFD_CLOEXEC, host::kListenerFd + 1)}; }

// In memory, so that the job's environment is not left on the disk, and whole before the supervisor starts.
Result<Fd> assignment_file(const host::Assignment& assignment) {
  const Fd file{::memfd_create("assignment", MFD_CLOEXEC)};
  if (!file) return fail_errno("memfd_create");
  ALLOT_TRY(write_all(file.get(), wire::to_frame(assignment)));
  ::lseek(file.get(), 0, SEEK_SET);
  return out_of_the_way(file.get());
}

Result<pid_t> spawn(std::string program, std::string folder, int assignment, int listener, int log) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, log, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&files, assignment, host::kAssignmentFd);
  ::posix_spawn_file_actions_adddup2(&files, listener, host::kListenerFd);
  ::posix_spawn_file_actions_addclosefrom_np(&files, host::kListenerFd + 1);

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t all;
  ::sigfillset(&all);
  ::posix_spawnattr_setsigmask(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const std::array<char*, 3> arguments{program.data(), folder.data(), nullptr};
  const int error = ::posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  errno = error;
  if (error != 0) return fail_errno(program);
  return pid;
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

Result<Spawned> spawn_supervisor(const std::string& program, const host::RunFolder& folder,
                                 const host::Assignment& assignment, int log) {
  ALLOT_TRY(folder.create({assignment.launch.job.user(), assignment.cgroup}));
  const auto file = assignment_file(assignment);
  ALLOT_TRY(file);
  const auto listener = wire::listen_unix(folder.socket(), 0600);
  ALLOT_TRY(listener);
  auto link = wire::connect_unix(folder.socket());
  ALLOT_TRY(link);
  const Fd inherited = out_of_the_way(listener->get());
  if (!*file || !inherited) return fail_errno("dup");
  const auto pid = spawn(program, folder.path(), file->get(), inherited.get(), log);
  ALLOT_TRY(pid);
  return Spawned{*pid, std::move(*link)};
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
