#pragma once

#include <optional>
#include <string_view>

namespace allot {

// "USR1", "sigusr1" or "10".
[[nodiscard]] std::optional<int> parse_signal(std::string_view text);

}  // namespace allot
