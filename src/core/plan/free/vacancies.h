// Finds the nodes that have something free without looking at the others.
//
// For each resource and each power of two there is a bit for every node, set if it has at least so much. So a
// search costs a few words for 64 nodes.
#pragma once

#include <array>
#include <vector>

#include "core/fit/layout.h"

namespace allot::core {

using NodeBits = std::vector<std::uint64_t>;

[[nodiscard]] inline NodeBits no_nodes(std::size_t of) { return NodeBits((of + 63) / 64); }
[[nodiscard]] inline bool has(const NodeBits& bits, NodeIndex node) {
  return ((bits[number(node) / 64] >> (number(node) % 64)) & 1U) != 0;
}
inline void flip(NodeBits& bits, NodeIndex node) {
  bits[number(node) / 64] ^= std::uint64_t{1} << (number(node) % 64);
}

class Vacancies {
 public:
  // Nothing is free at first.
  explicit Vacancies(std::size_t nodes);

  void set(NodeIndex node, const Amounts& free);

  [[nodiscard]] std::int64_t cpus() const { return cpus_; }
  // The first `most` of the members that have room for `need`, in order.
  [[nodiscard]] std::vector<NodeIndex> among(const NodeBits& members, const Amounts& need,
                                             std::size_t most) const;
  [[nodiscard]] bool has_at_least(std::size_t count, const NodeBits& members, const Amounts& need) const;

 private:
  static constexpr std::size_t kLevels = 32;
  using Ladder = std::array<NodeBits, kLevels>;  // rung N has the nodes with at least 2^(N-1); rung 0 has all

  [[nodiscard]] static std::size_t level_of(std::int64_t amount);
  // Until `visit` returns false.
  void for_each(const NodeBits& members, const Amounts& need, auto&& visit) const;

  std::vector<Amounts> free_;
  std::int64_t cpus_ = 0;
  Ladder by_cpus_;
  Ladder by_memory_;
  Ladder by_gpus_;
};

}  // namespace allot::core
