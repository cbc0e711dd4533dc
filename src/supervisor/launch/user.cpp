#include "supervisor/launch/user.h"

#include <endian.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/os/fd.h"
#include "base/os/starting.h"
#include "base/text/strings.h"
#include "host/files.h"
#include "host/process/identity.h"
#include "model/limits.h"
#include "supervisor/track/children.h"

namespace allot::supervisor {
namespace {

constexpr Seconds kLoginPatience{120};
constexpr rlim_t kUsualOpenFiles = 1024;
// A profile may print things of its own first.
constexpr std::string_view kListingStart = "ALLOT_LOGIN_ENVIRONMENT";

void set_soft_limit(int resource, rlim_t soft) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = std::min(soft, limit.rlim_max);
  ::setrlimit(resource, &limit);
}

[[noreturn]] void list_login_environment(const Account& account, int output) {
  ::dup2(output, STDOUT_FILENO);
  std::ignore = ::chdir(account.home.c_str());
  // Every shell takes a name that starts with a dash to mean a login; they differ over -l.
  std::vector<std::string> arguments{'-' + account.shell.substr(account.shell.rfind('/') + 1), "-c",
                                     fmt::format("echo {}; exec /usr/bin/env -0", kListingStart)};
  auto environment = bare_environment(account);
  ::execve(account.shell.c_str(), pointers_to(arguments).data(), pointers_to(environment).data());
  ::_exit(1);
}

}  // namespace

Account account_of(UserId user) {
  const passwd* entry = ::getpwuid(number(user));
  if (entry == nullptr) return {std::to_string(number(user)), "/", "/bin/sh"};
  return {entry->pw_name, entry->pw_dir, *entry->pw_shell != '\0' ? entry->pw_shell : "/bin/sh"};
}

Result<> give_to(const Identity& owner, int file) {
  if (number(owner.user) == ::geteuid() || ::fchown(file, number(owner.user), number(owner.group)) == 0)
    return {};
  return fail_errno(fmt::format("cannot give a file to user {}", number(owner.user)));
}

Result<> show_to(const Identity& reader, int file) {
  if (number(reader.user) == ::geteuid()) return {};
  const auto entry = [&](std::uint16_t whom, std::uint16_t rights) {
    return posix_acl_xattr_entry{htole16(whom), htole16(rights), htole32(number(reader.user))};
  };
  constexpr std::uint16_t kRun = ACL_READ | ACL_EXECUTE;
  // The kernel reads the id only for ACL_USER.
  const struct {
    posix_acl_xattr_header header;
    std::array<posix_acl_xattr_entry, 5> entries;
  } list{{htole32(POSIX_ACL_XATTR_VERSION)},
         {entry(ACL_USER_OBJ, kRun), entry(ACL_USER, kRun), entry(ACL_GROUP_OBJ, 0), entry(ACL_MASK, kRun),
          entry(ACL_OTHER, 0)}};
  if (::fsetxattr(file, "system.posix_acl_access", &list, sizeof list, 0) == 0) return {};
  return give_to(reader, file);
}

Result<> become(const Identity& owner, int kept) {
  if (kept != kKeptFd) ::dup3(kept, kKeptFd, O_CLOEXEC);
  return become_keeping(owner, {kKeptFd});
}

Result<> become_keeping(const Identity& owner, std::vector<int> kept) {
  std::sort(kept.begin(), kept.end());
  int next = STDERR_FILENO + 1;
  for (const int fd : kept) {
    for (; next < fd; ++next) ::close(next);
    next = fd + 1;
  }
  ::closefrom(next);
  ::dup2(STDIN_FILENO, STDOUT_FILENO);
  ::dup2(STDIN_FILENO, STDERR_FILENO);

  return host::assume(owner);
}

void drop_oom_protection() {
  const char* file = "/proc/self/oom_score_adj";
  if (host::read_small(file).starts_with('-')) std::ignore = host::write_small(file, "0");
}

void restore_signals() {
  // The C library will not touch its own two signals, which its posix_spawn() leaves ignored.
  const std::array<unsigned long, 8> default_action{};
  for (int signal = 1; signal < NSIG; ++signal) {
    ::syscall(SYS_rt_sigaction, signal, default_action.data(), nullptr, NSIG / 8);
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

void apply_limits(const std::vector<ResourceLimit>& limits) {
  set_soft_limit(RLIMIT_NOFILE, kUsualOpenFiles);  // the agent has raised it for its own ends
  for (const ResourceLimit& limit : limits) set_soft_limit(limit.resource, limit.soft);
}

std::vector<std::string> bare_environment(const Account& account) {
  const char* path = ::geteuid() == 0 ? "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
                                      : "PATH=/usr/local/bin:/usr/bin:/bin";
  return {"HOME=" + account.home, "SHELL=" + account.shell, "USER=" + account.name, "LOGNAME=" + account.name,
          path};
}

Result<std::vector<std::string>> login_environment(const Account& account) {
  // Not a pipe, which a daemon that the profile starts would keep open.
  const Fd output{::memfd_create("login", MFD_CLOEXEC)};
  const pid_t shell = output ? ::fork() : -1;
  if (shell < 0) return fail_errno("cannot start the login shell");
  if (shell == 0) list_login_environment(account, output.get());
  if (!await_child(shell, kLoginPatience)) {
    ::kill(shell, SIGKILL);
    ::waitpid(shell, nullptr, 0);
    return fail(fmt::format("the login shell {} took over {} s", account.shell, kLoginPatience.count()));
  }
  ::lseek(output.get(), 0, SEEK_SET);
  const auto text = read_all(output.get(), limits::kEnvironmentBytes);
  if (!text) return fail("cannot take in the login environment: " + text.error().message);
  const std::string heading = fmt::format("{}\n", kListingStart);
  const auto start = text->find(heading);
  if (start == std::string::npos) return bare_environment(account);

  std::vector<std::string> environment;
  for (const auto variable : split(std::string_view{*text}.substr(start + heading.size()), '\0')) {
    if (variable.find('=') != variable.npos && !variable.starts_with("_="))
      environment.emplace_back(variable);
  }
  return environment;
}

}  // namespace allot::supervisor
