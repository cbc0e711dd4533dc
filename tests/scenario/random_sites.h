// Seeded sites, with limits, reservations, licences and preemption, and seeded jobs for them.
#pragma once

#include <random>

#include "test_cluster.h"

namespace allot::test {

inline constexpr std::uint32_t kUsers = 4;
inline constexpr std::uint32_t kLicences = 3;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(random_() % count); }
  std::uint32_t from(std::uint32_t low, std::uint32_t high) { return low + below(high - low + 1); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  std::string of(const std::vector<std::string>& names) { return names[below(names.size())]; }

 private:
  std::mt19937 random_;
};

inline UserId user(std::uint32_t index) { return UserId{1000 + index}; }
inline std::string name_of(UserId id) { return std::to_string(number(id)); }

[[nodiscard]] Site any_site(Dice& dice, bool preemption);
// The site may refuse it.
[[nodiscard]] Ask any_job(Dice& dice);

// With 25 seeds, or as many as ALLOT_TEST_SITES says. Stops at the first that fails.
void for_each_seed(const std::function<void(unsigned)>& test);

}  // namespace allot::test
