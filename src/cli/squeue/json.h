// squeue --json.
#pragma once

#include "cli/squeue/settings.h"

namespace allot::cli::squeue {

// Asks the cluster for its nodes, and prints nothing if that fails. Requires: `settings.json`.
[[nodiscard]] Answer<void> print_json(const Snapshot& snapshot, const Settings& settings);

}  // namespace allot::cli::squeue
