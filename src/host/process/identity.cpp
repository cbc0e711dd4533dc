#include "host/process/identity.h"

#include <fmt/core.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace allot::host {
namespace {

// Whoever inherits a session keyring may use its keys, such as the tickets of the administrator who started
// the daemon. Root makes the new one, since a user's quota would allow only 200 jobs.
Result<> leave_session_keyring() {
  const bool left = ::syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr) >= 0;
  const bool has_no_keys = !left && (errno == ENOSYS || errno == EPERM);  // as under a container's filter
  return left || has_no_keys ? Result<>{} : fail_errno("cannot make a keyring for the job");
}

// A daemon may have been given precedence on the CPUs, which would hold for every user's processes.
void give_up_precedence() {
  const sched_param ordinary{};
  if (const int policy = ::sched_getscheduler(0); policy == SCHED_FIFO || policy == SCHED_RR)
    ::sched_setscheduler(0, SCHED_OTHER, &ordinary);
  if (::getpriority(PRIO_PROCESS, 0) < 0) ::setpriority(PRIO_PROCESS, 0, 0);
}

// A change of user leaves the inheritable ones, and under SECBIT_NO_SETUID_FIXUP all of them.
bool drop_capabilities() {
  __user_cap_header_struct own{.version = _LINUX_CAPABILITY_VERSION_3};
  const std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return ::syscall(SYS_capset, &own, none.data()) == 0;
}

}  // namespace

bool is_possible(const Identity& identity) {
  constexpr GroupId kUnchanged{UINT32_MAX};
  return identity.user != UserId{UINT32_MAX} && identity.group != kUnchanged &&
         std::ranges::count(identity.supplementary_groups, kUnchanged) == 0;
}

Result<> assume(const Identity& identity) {
  if (!is_possible(identity)) return fail("no user or group has the id 4294967295");
  const uid_t user = number(identity.user);
  const gid_t group = number(identity.group);
  if (::geteuid() != 0) {
    return user == ::geteuid() ? Result<>{} : fail("a cluster that is not root's runs only its owner's jobs");
  }
  if (user != 0) ALLOT_TRY(leave_session_keyring());
  give_up_precedence();
  std::vector<gid_t> groups;
  groups.reserve(identity.supplementary_groups.size());
  for (const GroupId extra : identity.supplementary_groups) groups.push_back(number(extra));
  // Root of a user namespace may be unable to set its groups, which is harmless for its own jobs.
  const bool has_groups = ::setgroups(groups.size(), groups.data()) == 0 || user == 0;
  if (!has_groups || ::setresgid(group, group, group) != 0 || ::setresuid(user, user, user) != 0 ||
      (user != 0 && !drop_capabilities())) {
    return fail_errno(fmt::format("cannot become user {}", user));
  }
  // As a login does, so that the user's own keys are found.
  if (user != 0) ::syscall(SYS_keyctl, KEYCTL_LINK, KEY_SPEC_USER_KEYRING, KEY_SPEC_SESSION_KEYRING);
  // The process may hold a daemon's memory, or a socket that a daemon trusts.
  ::prctl(PR_SET_DUMPABLE, 0);
  return {};
}

}  // namespace allot::host
