#include "warden/guard/judge.h"

#include <algorithm>

namespace allot::warden::guard {

bool strains_cpu(const LoginGuard& rule, const Load& load, bool throttled) {
  const bool is_held = throttled && !rule.report_only;
  return load.cpu_percent > rule.cpu_percent || (is_held && 4ULL * load.cpu_percent > rule.throttle_percent);
}

bool is_heavy(const LoginGuard& rule, const Load& load, bool throttled) {
  return strains_cpu(rule, load, throttled) || load.memory_mib > rule.memory_mib;
}

Judge::Judge(const std::vector<Offence>& open) {
  for (const Offence& spell : open) cases_[spell.user].spell = spell;
}

bool Judge::escalate(const LoginGuard& rule, const Sample& sample, UserId user, Case& known) {
  if (known.spell && known.spell->throttled) return false;
  if (known.strain < (known.spell ? rule.throttle_after : rule.warn_after)) return false;
  known.strain = {};
  if (known.spell) {
    known.spell->throttled = true;
  } else {
    known.spell = Offence{.user = user, .time = sample.time, .report_only = rule.report_only};
  }
  const Load& load = sample.loads.at(user);
  known.spell->cpu_percent = load.cpu_percent;
  known.spell->memory_mib = load.memory_mib;
  if (std::string command = sample.command_of(user); !command.empty())
    known.spell->command = std::move(command);
  return true;
}

std::vector<Offence> Judge::weigh(const LoginGuard& rule, const Sample& sample) {
  // Nothing is known of most of a long gap, as when the agent was stopped.
  const Millis length = std::min<Millis>(sample.length, 2 * rule.interval);
  for (const auto& [user, load] : sample.loads) {
    if (is_heavy(rule, load, false)) cases_.try_emplace(user);
  }
  std::vector<Offence> changed;
  for (auto& [user, known] : cases_) {
    const auto load = sample.loads.find(user);
    if (load != sample.loads.end() && is_heavy(rule, load->second, known.spell && known.spell->throttled)) {
      known.strain += length;
      known.calm = {};
      if (escalate(rule, sample, user, known)) changed.push_back(*known.spell);
      continue;
    }
    known.strain -= std::min(known.strain, length);
    known.calm += length;
    if (!known.spell || known.calm < rule.release_after) continue;
    known.spell->end = sample.time;
    changed.push_back(*known.spell);
    known = {};
  }
  std::erase_if(cases_,
                [](const auto& each) { return !each.second.spell && each.second.strain == Millis{0}; });
  return changed;
}

std::vector<Offence> Judge::dismiss(Instant now, const std::function<bool(const Offence&)>& which) {
  std::vector<Offence> ended = open();
  std::erase_if(ended, std::not_fn(which));
  for (Offence& spell : ended) {
    spell.end = now;
    cases_.erase(spell.user);
  }
  return ended;
}

std::vector<Offence> Judge::open() const {
  std::vector<Offence> spells;
  for (const auto& [user, known] : cases_) {
    if (known.spell) spells.push_back(*known.spell);
  }
  return spells;
}

const Offence* Judge::spell_of(UserId user) const {
  const auto known = cases_.find(user);
  return known != cases_.end() && known->second.spell ? &*known->second.spell : nullptr;
}

}  // namespace allot::warden::guard
