// Sizes and CPU times as Slurm's accounting prints them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace allot::cli::accounting {

enum class Unit : std::uint8_t { bytes, kib, mib, gib, tib, pib };

// By its first letter, one of KMGTP in either case.
[[nodiscard]] std::optional<Unit> parse_unit(std::string_view text);

struct UnitChoice {
  std::optional<Unit> fixed;  // --units
  bool convert = true;        // false for --noconvert, which `fixed` overrides
};

// Unless `choice` says otherwise, in the largest unit of which it is a whole or a half: "60132K", "1.50G".
[[nodiscard]] std::string amount_text(double amount, Unit unit, UnitChoice choice);

// "MM:SS.mmm" below an hour, and [D-]HH:MM:SS for none at all or for more.
[[nodiscard]] std::string cpu_time_text(Millis time);

}  // namespace allot::cli::accounting
