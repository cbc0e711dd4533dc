// Which of one node's CPUs are held. Costs go by ranges and words, and not by CPUs.
#pragma once

#include <set>
#include <vector>

#include "base/index_set.h"

namespace allot::core {

class CpuMap {
 public:
  explicit CpuMap(std::uint32_t cpus = 0) : size_(cpus), held_((cpus + kWordBits - 1) / kWordBits) {}

  // A resumed job may take CPUs that are held already. These pass over any that the node no longer has.
  void take(const IndexSet& cpus);
  void give_back(const IndexSet& cpus);

  // Fewer, if there are not so many.
  [[nodiscard]] IndexSet lowest_idle(std::uint64_t count) const;

 private:
  static constexpr std::uint32_t kWordBits = 64;

  // Calls `visit` with a word's place and some of its bits.
  void for_each_word(const IndexSet& cpus, auto&& visit) const;

  std::uint32_t size_;
  std::vector<std::uint64_t> held_;
  std::multiset<std::uint32_t> held_again_;  // once for each further holder
};

}  // namespace allot::core
