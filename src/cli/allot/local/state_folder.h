// The commands that work on a cluster's state folder itself, whether or not its daemon is up.
#pragma once

#include "cli/allot/line/subcommand.h"

namespace allot::cli {

// The folder of the cluster that is meant, when no daemon can be asked. Empty for the user's own.
[[nodiscard]] std::string state_dir_meant(const std::string& state_dir);

// allot-backup does their work, since this program has no SQLite.
[[nodiscard]] Subcommand backup_subcommand(Common& common);
[[nodiscard]] Subcommand restore_subcommand(Common& common);

}  // namespace allot::cli
