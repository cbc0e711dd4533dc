#include "agent/nursery.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "agent/cgroup_root.h"
#include "agent/process_limit.h"
#include "base/os/packets.h"
#include "host/io/channel.h"

namespace allot::agent {
namespace {

Result<pid_t> spawn(std::string program, std::string argument, int socket, int log) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, log, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDWR, 0);
  ::posix_spawn_file_actions_adddup2(&files, socket, host::kNurseryFd);
  ::posix_spawn_file_actions_addclosefrom_np(&files, host::kNurseryFd + 1);

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t all;
  ::sigfillset(&all);
  ::posix_spawnattr_setsigmask(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
  const int error = ::posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  errno = error;
  if (error != 0) return fail_errno(program);
  return pid;
}

}  // namespace

Result<> Nursery::start() {
  stop();
  auto ends = packet_socket_pair();
  ALLOT_TRY(ends);
  Fd ours = std::move(ends->first);
  const Fd theirs = std::move(ends->second);
  const auto pid =
      spawn(program_, spool_ + '/' + std::string(host::kFolderNameRoom, ' '), theirs.get(), log_.get());
  ALLOT_TRY(pid);
  socket_ = std::move(ours);
  pid_ = *pid;
  const auto moved = cgroup_.empty() ? Result<>{} : move_to_cgroup(pid_, cgroup_);
  bound_each_users_processes(pid_);
  if (moved) return {};
  stop();
  return fail("cannot put jobs where ALLOT_JOBS_CGROUP says: " + moved.error().message);
}

void Nursery::stop() {
  if (!socket_) return;
  socket_.reset();
  ::kill(pid_, SIGKILL);  // it would leave by itself, unless someone has stopped it
  ::waitpid(pid_, nullptr, 0);
}

Result<> Nursery::fork_supervisor(const host::RunKey& key, UserId owner, int assignment, int listener) {
  const std::string request = host::folder_name(key) + '\0' + std::to_string(number(owner));
  const auto ask = [&] {
    return host::send_passing(socket_.get(), request, std::array{assignment, listener}, 0) > 0;
  };
  if (!ask()) {
    ALLOT_TRY(start());
    if (!ask()) return fail_errno(program_);
  }
  int error = 0;
  if (::recv(socket_.get(), &error, sizeof error, 0) <= 0 || error == 0) return {};
  errno = error;
  return fail_errno("fork");
}

}  // namespace allot::agent
