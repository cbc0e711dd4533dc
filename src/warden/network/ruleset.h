// The network policy as a script for `nft -f`. It touches no table but allot's own.
#pragma once

#include "model/hosts/rules.h"

namespace allot::warden {

inline constexpr const char* kFamily = "inet";
inline constexpr const char* kTable = "allot";

// Removes the table, whether or not it is there.
[[nodiscard]] std::string removal_script();

// Replaces the table in one transaction. `agent` is the user whom the agent runs as. Requires: there is a
// network policy.
[[nodiscard]] std::string ruleset_script(const NodeRules& rules, UserId agent);

}  // namespace allot::warden
