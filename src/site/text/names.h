// Names that are safe in Slurm's lists, expressions and output, and other text.
#pragma once

#include "site/findings.h"

namespace allot::site {

// ASCII letters, digits, '_', '-' and '.', with neither of the last two first.
[[nodiscard]] Parsed<std::string> simple_name(std::string_view text);
// The same in lower case, as accounts and QOS are kept.
[[nodiscard]] Parsed<std::string> folded_name(std::string_view text);
// A user's or a group's, which may also have the '@', '\' and '$' of directory services.
[[nodiscard]] Parsed<std::string> unix_name(std::string_view text);

// Any words, put on one line.
[[nodiscard]] Parsed<std::string> prose(std::string_view text);

}  // namespace allot::site
