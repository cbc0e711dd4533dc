// Values as Slurm's listings print them, which is not always as its options take them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace allot {

// [D-][HH:]MM:SS[.mmm], or a bare number of `unit`s.
[[nodiscard]] std::optional<Millis> parse_printed_duration(std::string_view text, Seconds unit);

// "4000", "62.50G". Large counts are shortened too, as in "1.50K". `unit` is the letter that counts as 1, or
// 0 for none.
[[nodiscard]] std::optional<double> parse_printed_amount(std::string_view text, char unit = 0);

// Of a line that is printed with --parsable2, the empty ones too.
[[nodiscard]] std::vector<std::string_view> cells_of(std::string_view line);

// The count of one resource in "billing=2,cpu=2,mem=4G", or nothing.
[[nodiscard]] std::string_view in_tres(std::string_view list, std::string_view wanted);

}  // namespace allot
