// What the guard says to a user. Each notice is whole lines.
#pragma once

#include "model/hosts/rules.h"

namespace allot::warden::guard {

// Safe to show, and to give to a shell. One that is too long for an Offence ends in " ...".
[[nodiscard]] std::string command_text(std::vector<std::string> words);

// Asks for what was seen, with some memory to spare.
[[nodiscard]] std::string srun_line(const Offence& spell);

// The warning, or the news of the throttle. Requires: `rules` has a guard.
[[nodiscard]] std::string spell_notice(const NodeRules& rules, const Offence& spell);
[[nodiscard]] std::string past_spell_notice(const NodeRules& rules, const Offence& spell);
[[nodiscard]] std::string block_notice(const NodeRules& rules, const Block& block);
[[nodiscard]] std::string release_notice(const NodeRules& rules);

}  // namespace allot::warden::guard
