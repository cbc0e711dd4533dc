// Standard input, which may hold both commands and the answers to their questions.
#pragma once

#include <optional>
#include <string>

#include "base/time.h"

namespace allot::cli::sacctmgr {

inline constexpr std::size_t kLongestLineBytes = 1 << 20;

// Flushes stdout, and reads no further than the line's end. Nothing at the end of the input, or if nothing
// comes within `patience`. A line past the limit is cut one byte after it.
[[nodiscard]] std::optional<std::string> read_line(std::optional<Seconds> patience = std::nullopt);

[[nodiscard]] bool input_is_terminal();

}  // namespace allot::cli::sacctmgr
