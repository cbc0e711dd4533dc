// Shares a count out among nodes, and picks what each gives.
#pragma once

#include <cstdint>
#include <vector>

#include "base/index_set.h"

namespace allot::core {

enum class Spread : std::uint8_t {
  packed,  // the first nodes are filled
  even,
};

// Gives each node `least`, then the rest of `total` as far as each has `room` (which counts `least` too).
[[nodiscard]] std::vector<std::uint32_t> spread(std::uint32_t total, std::uint32_t least,
                                                const std::vector<std::uint32_t>& room, Spread how);

// Requires: there are that many.
[[nodiscard]] IndexSet first_of(std::vector<std::uint32_t> values, std::uint64_t count);

}  // namespace allot::core
