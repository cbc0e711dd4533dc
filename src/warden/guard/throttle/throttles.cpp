#include "warden/guard/throttle/throttles.h"

#include <unistd.h>

#include "base/overloaded.h"
#include "warden/guard/throttle/own_cgroups.h"
#include "warden/guard/throttle/slices.h"

namespace allot::warden::guard {

Result<Means> Throttles::plan(UserId user) const {
  if (::geteuid() != 0) return fail("the agent is not root");
  return is_under_systemd() ? plan_slice_hold() : plan_cgroup_hold(jobs_, name_, user);
}

Result<> Throttles::check() const {
  ALLOT_TRY(plan(UserId{}));
  return {};
}

Hold* Throttles::find(UserId user) {
  for (Hold& hold : holds_.list) {
    if (hold.user == user) return &hold;
  }
  return nullptr;
}

Result<> Throttles::hold(UserId user, const LoginGuard& rule, const Activity& activity) {
  const Hold* old = find(user);
  if (old != nullptr && (old->cpu_percent != rule.throttle_percent || old->memory_mib != rule.memory_mib))
    ALLOT_TRY(release(user));
  if (find(user) == nullptr) {
    auto means = plan(user);
    ALLOT_TRY(means);
    holds_.list.push_back({user, rule.throttle_percent, rule.memory_mib, std::move(*means)});
  }
  Hold& own = *find(user);
  return std::visit(Overloaded{[&](SliceHold& slice) { return tighten(own, slice, activity, save_); },
                               [&](CgroupHold& cgroup) {
                                 return tighten(own, cgroup, activity, holds_.cpu_enabled_in, save_);
                               }},
                    own.means);
}

Result<> Throttles::release(UserId user) {
  const Hold* own = find(user);
  if (own == nullptr) return {};
  const Overloaded take_off{[&](const SliceHold& slice) { return undo(*own, slice); },
                            [&](const CgroupHold& cgroup) { return undo(cgroup, holds_.cpu_enabled_in); }};
  ALLOT_TRY(std::visit(take_off, own->means));
  std::erase_if(holds_.list, [&](const Hold& each) { return each.user == user; });
  return save_();
}

std::vector<UserId> Throttles::held() const {
  std::vector<UserId> users;
  users.reserve(holds_.list.size());
  for (const Hold& hold : holds_.list) users.push_back(hold.user);
  return users;
}

}  // namespace allot::warden::guard
