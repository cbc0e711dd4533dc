#pragma once

#include <string_view>

namespace allot {

// allot's own release.
[[nodiscard]] std::string_view version();

// The oldest Slurm release whose behaviour the commands match. Clients switch features on by this number.
inline constexpr std::string_view kSlurmVersion = "22.05.8";

}  // namespace allot
