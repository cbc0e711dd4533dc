// The ways in which a site can have its queue served. docs/admin/policies.md explains them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace allot {

// Stored by number: add new ones at the end.
enum class SchedulingPolicy : std::uint8_t { backfill, fcfs, easy, conservative, predictive };

inline constexpr std::array<std::string_view, 5> kPolicyNames{"backfill", "fcfs", "easy", "conservative",
                                                              "predictive"};

[[nodiscard]] constexpr std::string_view name_of(SchedulingPolicy policy) {
  return kPolicyNames.at(static_cast<std::size_t>(policy));
}

}  // namespace allot
