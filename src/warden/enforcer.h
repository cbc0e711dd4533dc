// One of the hosts' rules, as an agent keeps it on its own host. For the agent's thread.
#pragma once

#include <memory>

#include "host/cgroups/cgroup.h"
#include "host/io/event_loop.h"
#include "host/spool.h"
#include "model/hosts/rules.h"

namespace allot::warden {

struct Post {
  host::EventLoop& loop;
  const host::Spool& spool;
  host::CgroupPlace jobs_cgroup;
  // To the controller. It is lost if there is no link; a Brief follows each new one.
  std::function<void(decltype(Report::body))> report;
  // Why the rule is not kept, in a line that names its table and says what to do; or nothing once it is.
  // While there is a reason the node is drained, and starts no job.
  std::function<void(std::optional<std::string>)> breach;
};

class Enforcer {
 public:
  // Leaves the rule in force as far as the kernel keeps it, since an agent's end is not the rule's.
  virtual ~Enforcer() = default;

  // Called when the agent starts, with the rules that it last knew, and at each Brief, often with the same.
  // If its rule is absent it undoes what it or an earlier agent did, at no cost if that was nothing.
  // Jobs may start as soon as it returns, so by then the rule holds or `breach` has been called.
  // `rules` lasts until the next call has returned.
  virtual void follow(const NodeRules& rules) = 0;
};

[[nodiscard]] std::unique_ptr<Enforcer> enforce_private_tmp(Post post);
[[nodiscard]] std::unique_ptr<Enforcer> enforce_ssh(Post post);
[[nodiscard]] std::unique_ptr<Enforcer> enforce_guard(Post post);
[[nodiscard]] std::unique_ptr<Enforcer> enforce_network(Post post);
[[nodiscard]] std::unique_ptr<Enforcer> enforce_file_systems(Post post);
[[nodiscard]] std::unique_ptr<Enforcer> enforce_modules(Post post);

}  // namespace allot::warden
