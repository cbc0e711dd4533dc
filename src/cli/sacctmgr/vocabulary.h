// sacctmgr's words, for its manual page and completion. Each list is of those that work, from the table that
// reads them.
#pragma once

#include "cli/manual/command.h"
#include "cli/sacctmgr/keywords.h"

namespace allot::cli::sacctmgr {

[[nodiscard]] manual::Names entity_names();
[[nodiscard]] manual::Names setting_keys(Entity entity);
[[nodiscard]] manual::Names limit_keys();
[[nodiscard]] manual::Names condition_keys();
[[nodiscard]] manual::Names switch_names();
[[nodiscard]] manual::Names field_names();  // less the limits

// Adds those, and what may follow `show`, `list` and each of `changes`.
void add_vocabulary(manual::Command& sacctmgr, const manual::Names& changes);

}  // namespace allot::cli::sacctmgr
