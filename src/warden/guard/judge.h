// Decides, from samples of each user's load, who is warned, throttled and let go. It has no clock or I/O.
//
// A heavy sample adds its length to the user's strain, and a light one takes as much off. So no burst counts
// for more than it lasts, however wide it is, and a short pause does not wipe the slate.
#pragma once

#include <functional>
#include <map>

#include "model/hosts/guard.h"

namespace allot::warden::guard {

// Of all of one user's processes that the rule binds.
struct Load {
  std::uint32_t cpu_percent = 0;
  std::uint64_t memory_mib = 0;
};

// A throttle keeps the CPU use low, so under one a small part of what it allows shows that the work goes on.
[[nodiscard]] bool strains_cpu(const LoginGuard& rule, const Load& load, bool throttled);
[[nodiscard]] bool is_heavy(const LoginGuard& rule, const Load& load, bool throttled);

struct Sample {
  Instant time;
  Millis length{0};
  std::map<UserId, Load> loads;  // a user who is absent has none
  std::function<std::string(UserId)> command_of;
};

class Judge {
 public:
  // Goes on with spells that have not ended.
  explicit Judge(const std::vector<Offence>& open = {});

  // These two give the spells that have begun, changed or ended.
  [[nodiscard]] std::vector<Offence> weigh(const LoginGuard& rule, const Sample& sample);
  [[nodiscard]] std::vector<Offence> dismiss(Instant now, const std::function<bool(const Offence&)>& which);

  [[nodiscard]] std::vector<Offence> open() const;
  // Null if the user has none that is open.
  [[nodiscard]] const Offence* spell_of(UserId user) const;

 private:
  struct Case {
    std::optional<Offence> spell;
    Millis strain{0};  // since the last step that was taken
    Millis calm{0};    // since the last heavy sample
  };

  // Whether the spell has changed.
  static bool escalate(const LoginGuard& rule, const Sample& sample, UserId user, Case& known);

  std::map<UserId, Case> cases_;
};

}  // namespace allot::warden::guard
