// Puts throttles on and takes them off, by the means that this host has. It never sends a signal, and sets no
// limit at which the kernel would.
#pragma once

#include "warden/guard/throttle/holds.h"

namespace allot::warden::guard {

class Throttles {
 public:
  // `holds` must outlive it. `name` is for a cgroup, and is no other agent's on this machine.
  Throttles(Holds& holds, Save save, host::CgroupPlace jobs, std::string name)
      : holds_(holds), save_(std::move(save)), jobs_(std::move(jobs)), name_(std::move(name)) {}

  // Whether this host has any means. The error says what it lacks.
  [[nodiscard]] Result<> check() const;

  // To be repeated after each pass, for as long as the throttle is to last.
  [[nodiscard]] Result<> hold(UserId user, const LoginGuard& rule, const Activity& activity);
  // After a failure the hold is kept, for another try.
  [[nodiscard]] Result<> release(UserId user);

  [[nodiscard]] std::vector<UserId> held() const;

 private:
  [[nodiscard]] Result<Means> plan(UserId user) const;
  [[nodiscard]] Hold* find(UserId user);

  Holds& holds_;
  Save save_;
  host::CgroupPlace jobs_;
  std::string name_;
};

}  // namespace allot::warden::guard
