// scontrol's words, for its manual page and completion. Each list is of those that work, from the table that
// reads them.
#pragma once

#include "cli/manual/command.h"

namespace allot::cli::scontrol {

[[nodiscard]] manual::Names entity_names();
[[nodiscard]] manual::Names job_keys();
[[nodiscard]] manual::Names node_state_names();
[[nodiscard]] manual::Names partition_keys();
[[nodiscard]] manual::Names reservation_keys();
[[nodiscard]] manual::Names reservation_flags();

// Adds those, and what may follow each of `commands`.
void add_vocabulary(manual::Command& scontrol, const manual::Names& commands);

inline constexpr auto kNameOfKeyword = [](const auto& row) { return row.keyword.name; };

}  // namespace allot::cli::scontrol
