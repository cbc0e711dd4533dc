// pam_allot.so: lets a user onto a compute node only while they have a job there, and makes the session part
// of that job.
//
// This runs inside sshd, as root. So it uses only libc and libpam, keeps no state, and leaves every decision
// to allot-login, which lies beside it: see pam/packets.h.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <security/pam_modutil.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "pam/packets.h"

namespace allot::pam {
namespace {

// allot-login gives up on a supervisor long before. This is for a directory service or a disk that hangs.
constexpr int kPatienceMs = 30'000;

using Path = std::array<char, PATH_MAX>;

enum class Verdict { pending, admitted, refused, failed };

struct Login {
  pam_handle_t* pam = nullptr;
  bool is_silent = false;
  const char* user = nullptr;
  const char* state = "/var/lib/allot";
};

void read_arguments(Login& login, int count, const char** arguments) {
  constexpr const char* kState = "state=";
  for (int index = 0; index < count; ++index) {
    if (std::strncmp(arguments[index], kState, std::strlen(kState)) == 0) {
      login.state = arguments[index] + std::strlen(kState);
    } else {
      pam_syslog(login.pam, LOG_ERR, "unknown argument %s; the only one is state=FOLDER", arguments[index]);
    }
  }
}

bool has_no_rules(const Login& login) {
  Path rules{};
  std::snprintf(rules.data(), rules.size(), "%s/spool/rules", login.state);
  return ::access(rules.data(), F_OK) != 0 && errno == ENOENT;
}

// The module may have been loaded through a link.
bool find_helper(Path& path) {
  Dl_info module{};
  Path real{};
  if (::dladdr(reinterpret_cast<void*>(&find_helper), &module) == 0 ||
      ::realpath(module.dli_fname, real.data()) == nullptr)
    return false;
  *std::strrchr(real.data(), '/') = '\0';
  return std::snprintf(path.data(), path.size(), "%s/allot-login", real.data()) < PATH_MAX;
}

// Gives 0, with errno set, if it cannot. The helper gets nothing of sshd's: no variable and no other
// descriptor.
pid_t start_helper(const Login& login, const char* stage, int output) {
  Path program{};
  if (!find_helper(program)) return 0;
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  const void* remote = nullptr;
  pam_get_item(login.pam, PAM_RHOST, &remote);
  std::array<const char*, 6> arguments{program.data(),
                                       stage,
                                       login.state,
                                       login.user,
                                       remote != nullptr ? static_cast<const char*>(remote) : "",
                                       nullptr};
  std::array<char*, 1> environment{};
  pid_t helper = 0;
  const int error = ::posix_spawn(&helper, program.data(), &files, nullptr,
                                  const_cast<char**>(arguments.data()), environment.data());
  ::posix_spawn_file_actions_destroy(&files);
  errno = error;
  return error == 0 ? helper : 0;
}

struct Received {
  std::array<char, kMaxPacketBytes + 1> bytes{};  // ends in a NUL
  int passed = -1;
};

// Gives its size: 0 once the helper has gone, and -1 if it is silent for too long.
ssize_t receive(int socket, Received& packet) {
  pollfd readable{socket, POLLIN, 0};
  int ready = 0;
  while ((ready = ::poll(&readable, 1, kPatienceMs)) < 0 && errno == EINTR) {
  }
  if (ready <= 0) return -1;
  iovec data{packet.bytes.data(), kMaxPacketBytes};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const ssize_t size = ::recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (const cmsghdr* header = size > 0 ? CMSG_FIRSTHDR(&message) : nullptr)
    std::memcpy(&packet.passed, CMSG_DATA(header), sizeof packet.passed);
  return size;
}

// The threads of other modules share our working folder, and setns() refuses that.
Verdict enter(const Login& login, int mounts) {
  if (::unshare(CLONE_FS) == 0 && ::setns(mounts, CLONE_NEWNS) == 0) return Verdict::pending;
  pam_syslog(login.pam, LOG_ERR, "cannot enter the job's mount namespace: %m");
  return Verdict::failed;
}

Verdict obey(const Login& login, const Received& packet) {
  const char* text = packet.bytes.data() + 1;
  switch (static_cast<Packet>(packet.bytes.front())) {
    case Packet::notice:
      if (!login.is_silent) pam_info(login.pam, "%s", text);
      return Verdict::pending;
    case Packet::variable:
      return pam_putenv(login.pam, text) == PAM_SUCCESS ? Verdict::pending : Verdict::failed;
    case Packet::mounts: return enter(login, packet.passed);
    case Packet::admitted: return Verdict::admitted;
    case Packet::refused:
      pam_syslog(login.pam, LOG_NOTICE, "refused %s: %.*s", login.user,
                 static_cast<int>(std::strcspn(text, "\n")), text);
      if (!login.is_silent) pam_error(login.pam, "%s", text);
      return Verdict::refused;
  }
  return Verdict::failed;
}

// Reads to the end, so that the helper has then exited and waiting for it cannot hang.
Verdict hear(const Login& login, int socket, pid_t helper) {
  Verdict verdict = Verdict::pending;
  ssize_t size = 0;
  do {
    Received packet;
    size = receive(socket, packet);
    if (size > 0 && verdict == Verdict::pending) verdict = obey(login, packet);
    if (packet.passed >= 0) ::close(packet.passed);
  } while (size > 0);
  if (size < 0) ::kill(helper, SIGKILL);
  while (::waitpid(helper, nullptr, size < 0 ? WNOHANG : 0) < 0 && errno == EINTR) {
  }
  if (verdict != Verdict::pending) return verdict;
  pam_syslog(login.pam, LOG_ERR, "allot-login gave no answer");
  return Verdict::failed;
}

Verdict consult_helper(const Login& login, const char* stage) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return Verdict::failed;
  const pid_t helper = start_helper(login, stage, ends[1]);
  if (helper == 0) pam_syslog(login.pam, LOG_ERR, "cannot run allot-login: %m");
  ::close(ends[1]);
  const Verdict verdict = helper == 0 ? Verdict::failed : hear(login, ends[0], helper);
  ::close(ends[0]);
  return verdict;
}

bool admits(pam_handle_t* pam, int flags, int count, const char** arguments, const char* stage) {
  Login login{.pam = pam, .is_silent = (flags & PAM_SILENT) != 0};
  read_arguments(login, count, arguments);
  if (has_no_rules(login)) return true;
  if (pam_get_user(pam, &login.user, nullptr) != PAM_SUCCESS || login.user == nullptr) return false;
  const passwd* entry = pam_modutil_getpwnam(pam, login.user);
  if (entry != nullptr && entry->pw_uid == 0) return true;
  const Verdict verdict = consult_helper(login, stage);
  if (verdict != Verdict::failed) return verdict == Verdict::admitted;
  if (entry != nullptr && entry->pw_uid < kUsualFirstUser) return true;
  if (!login.is_silent)
    pam_error(pam,
              "allot cannot check your login to this host. Tell an administrator; the system log says why.");
  return false;
}

}  // namespace
}  // namespace allot::pam

extern "C" {

int pam_sm_acct_mgmt(pam_handle_t* pamh, int flags, int argc, const char** argv) {
  return allot::pam::admits(pamh, flags, argc, argv, allot::pam::kAccountStage) ? PAM_SUCCESS
                                                                                : PAM_PERM_DENIED;
}

int pam_sm_open_session(pam_handle_t* pamh, int flags, int argc, const char** argv) {
  return allot::pam::admits(pamh, flags, argc, argv, allot::pam::kOpenStage) ? PAM_SUCCESS : PAM_SESSION_ERR;
}

int pam_sm_close_session(pam_handle_t* pamh, int flags, int argc, const char** argv) {
  if (pam_getenv(pamh, "SLURM_JOB_ID") != nullptr)
    allot::pam::admits(pamh, flags | static_cast<int>(PAM_SILENT), argc, argv, allot::pam::kCloseStage);
  return PAM_SUCCESS;
}

}  // extern "C"
