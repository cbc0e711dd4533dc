// Asks the host's directory who a caller is. That may be slow, so it is done on threads of its own, and holds
// up nobody but that caller.
#pragma once

#include <functional>
#include <set>
#include <thread>

#include "base/result.h"
#include "controller/mailbox.h"
#include "model/job/request.h"
#include "model/site/policy.h"

namespace allot::controller {

// The groups are the directory's, as of now, and not the process's, which are as old as its login. Only a
// user whom the directory lacks has the process's. Nothing if the directory cannot be reached.
[[nodiscard]] std::optional<Person> look_up(const Identity& caller);
// The caller, less the groups that the directory does not give that user. One whom it lacks loses the
// system's groups.
[[nodiscard]] Result<Identity> with_confirmed_groups(Identity caller);
[[nodiscard]] std::optional<UserId> user_named(const std::string& name);

class Directory {
 public:
  Directory();
  ~Directory();

  // Any thread may call these.
  void run(std::function<void()> errand) { errands_.post(std::move(errand)); }
  [[nodiscard]] bool has_met(UserId user);
  void meet(UserId user);

 private:
  Mailbox<std::function<void()>> errands_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::set<UserId> met_;
};

}  // namespace allot::controller
