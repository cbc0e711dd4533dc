// Shares a count out among nodes.
#pragma once

#include <cstdint>
#include <vector>

namespace allot::core {

enum class Spread : std::uint8_t {
  packed,  // the first nodes are filled
  even,
};

// Gives each node `least`, then the rest of `total` as far as each has `room` (which counts `least` too).
[[nodiscard]] std::vector<std::uint32_t> spread(std::uint32_t total, std::uint32_t least,
                                                const std::vector<std::uint32_t>& room, Spread how);

}  // namespace allot::core
