// Taking on a job's user: identity, limits and login environment.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "model/job/request.h"

namespace allot::supervisor {

struct Account {
  std::string name;
  std::string home;
  std::string shell;
};

// May ask a directory server. A user with no entry is named by number.
[[nodiscard]] Account account_of(UserId user);

[[nodiscard]] Result<> give_to(const Identity& owner, int file);
// Lets `reader` alone read and run a file of ours. Its owner could make it fill the daemon's disk, so it is
// given away only on a file system without access control lists.
[[nodiscard]] Result<> show_to(const Identity& reader, int file);

// For a child of the supervisor. Closes all its descriptors but `kept`, which becomes kKeptFd, and gives up
// every right that `owner` lacks. A supervisor that is not root stays who it is.
inline constexpr int kKeptFd = 3;
[[nodiscard]] Result<> become(const Identity& owner, int kept);
// The same, but several are kept, under the numbers that they have.
[[nodiscard]] Result<> become_keeping(const Identity& owner, std::vector<int> kept);

// A daemon may be shielded from the kernel's out-of-memory killer. A job that was would hang at its limit.
void drop_oom_protection();

// Every signal gets its default action, and none is blocked.
void restore_signals();

void apply_limits(const std::vector<ResourceLimit>& limits);

// What a login would set before any profile is read.
[[nodiscard]] std::vector<std::string> bare_environment(const Account& account);
// What the account's login shell exports; the bare environment if it cannot log in. Requires: become().
[[nodiscard]] Result<std::vector<std::string>> login_environment(const Account& account);

}  // namespace allot::supervisor
