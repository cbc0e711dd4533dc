// Seeded choices. They are the same with every standard library, which its distributions are not.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace allot::test {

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

}  // namespace allot::test
