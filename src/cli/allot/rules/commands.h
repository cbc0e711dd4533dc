// The commands for the hosts' rules. Each gives the exit status.
#pragma once

#include "cli/allot/commands.h"

namespace allot::cli {

// `allot modules [NAME]`. With a site file it asks no cluster.
[[nodiscard]] Result<int> find_modules(const std::string& name, const std::string& site_file, Style style);

// `allot guard` and `allot guard lift USER`.
[[nodiscard]] Result<int> show_guard(const std::string& state_dir, Style style);
[[nodiscard]] Result<int> lift_block(const std::string& state_dir, const std::string& user, Style style);

}  // namespace allot::cli
