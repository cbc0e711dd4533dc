// Reads the command line of `allot` by the subcommands' tables. Its source is the only one to include CLI11.
#pragma once

#include "cli/allot/line/subcommand.h"

namespace allot::cli {

inline constexpr int kUsageStatus = 2;

// Runs the actions of what is given, and the checks. Gives the innermost subcommand that is named, which has
// a `run`, or `root` for --version alone. Before an Exit, it has printed the help or the mistake.
[[nodiscard]] Result<const Subcommand*, Exit> parse_subcommand(const Subcommand& root, Common& common,
                                                               int argc, char** argv);

}  // namespace allot::cli
