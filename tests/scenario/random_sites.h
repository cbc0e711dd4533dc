// Seeded sites, with limits, reservations, licences and preemption, and seeded jobs for them.
#pragma once

#include "dice.h"
#include "test_cluster.h"

namespace allot::test {

inline constexpr std::uint32_t kUsers = 4;
inline constexpr std::uint32_t kLicences = 3;

inline UserId user(std::uint32_t index) { return UserId{1000 + index}; }
inline std::string name_of(UserId id) { return std::to_string(number(id)); }

[[nodiscard]] Site any_site(Dice& dice, bool preemption);
// The site may refuse it.
[[nodiscard]] Ask any_job(Dice& dice);

// With 25 seeds, or as many as ALLOT_TEST_SITES says. Stops at the first that fails.
void for_each_seed(const std::function<void(unsigned)>& test);

}  // namespace allot::test
