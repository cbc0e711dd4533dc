// Whose cluster an answer is about.
#pragma once

#include <cstdint>

namespace allot::advice {

enum class Engine : std::uint8_t { allot, slurm };

}  // namespace allot::advice
