// The option --json of squeue, sacct, sinfo and scontrol.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "cli/common/options.h"

namespace allot::cli::json {

// The one version of Slurm's schema that allot writes: Slurm 26.05's default.
inline constexpr std::string_view kSchema = "data_parser/v0.0.45";

// The user wants JSON.
struct Request {
  std::vector<std::string_view> command;  // as it was typed; points into argv
};

// With --json added, which has no action.
[[nodiscard]] CommandLine with_option(CommandLine line);

// As parse_command_line(), with --json added, which sets `request`. `text_only` has the long names of the
// options that have no effect on JSON: a warning says so of each that comes with --json.
[[nodiscard]] Result<std::vector<std::string>, Exit> parse_with_json(
    CommandLine line, std::initializer_list<std::string_view> text_only, std::optional<Request>& request,
    int argc, char** argv);

}  // namespace allot::cli::json
