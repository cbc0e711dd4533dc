// Host lists as Slurm writes them: "n[01-04,07],m1".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace allot {

inline constexpr std::size_t kMaxHostlistSize = 1 << 18;

// Keeps order and repeats. Refuses a list of more than kMaxHostlistSize names without building it.
[[nodiscard]] Result<std::vector<std::string>> expand_hostlist(std::string_view text);

// Keeps order and repeats, so expand_hostlist() gives `names` back. Empty for no names.
[[nodiscard]] std::string compress_hostlist(const std::vector<std::string>& names);

// Orders names as people do: "n2" before "n10".
[[nodiscard]] bool host_before(std::string_view a, std::string_view b);

}  // namespace allot
