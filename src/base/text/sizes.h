// Memory sizes in Slurm's spellings. "G" and "GB" are both binary.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace allot {

// "4000" (MiB), "4G", "4gb", "512K" (rounded up). The error names the right spelling where one can be guessed
// ("1.5G" is "1536M").
[[nodiscard]] Result<std::uint64_t> parse_size_mib(std::string_view text);

// In the largest unit that loses nothing, so that parse_size_mib() reads it back: "4G", "1500M", "0".
[[nodiscard]] std::string format_size_exact(std::uint64_t mib);

// As Slurm's listings show memory: "4G", "1500M", "1.50G", "62.50G", "0".
[[nodiscard]] std::string format_size(std::uint64_t mib);

}  // namespace allot
