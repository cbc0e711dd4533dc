// A manual page, from a command's tables and its prose.
#pragma once

#include "cli/manual/command.h"
#include "cli/manual/page/source.h"

namespace allot::cli::manual {

// `name` is as in "squeue" or "allot-why". A command with no prose gets its summary and its options.
[[nodiscard]] Result<std::string> make_page(const std::string& name, const Command& command,
                                            const std::optional<Blocks>& prose, std::string_view date);

}  // namespace allot::cli::manual
