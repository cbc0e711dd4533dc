#pragma once

#include <algorithm>
#include <cstdint>

#include "model/site/cluster.h"

namespace allot::core {

// Countable resources on one node. Signed, because resuming a suspended job can overdraw a node's CPUs.
struct Amounts {
  std::int64_t cpus = 0;
  std::int64_t memory_mib = 0;
  std::int64_t gpus = 0;

  [[nodiscard]] bool covers(const Amounts& need) const {
    return cpus >= need.cpus && memory_mib >= need.memory_mib && gpus >= need.gpus;
  }
  Amounts& operator+=(const Amounts& other) {
    cpus += other.cpus;
    memory_mib += other.memory_mib;
    gpus += other.gpus;
    return *this;
  }
  Amounts operator-() const { return {-cpus, -memory_mib, -gpus}; }
  friend Amounts operator+(Amounts a, const Amounts& b) { return a += b; }
  friend Amounts operator-(Amounts a, const Amounts& b) { return a += -b; }
  friend bool operator==(const Amounts&, const Amounts&) = default;
};

// The larger of each amount.
[[nodiscard]] inline Amounts upper(const Amounts& a, const Amounts& b) {
  return {std::max(a.cpus, b.cpus), std::max(a.memory_mib, b.memory_mib), std::max(a.gpus, b.gpus)};
}

[[nodiscard]] inline Amounts lower(const Amounts& a, const Amounts& b) { return -upper(-a, -b); }

[[nodiscard]] inline Amounts capacity(const Node& node) {
  return {node.cpus(), static_cast<std::int64_t>(node.memory_mib),
          static_cast<std::int64_t>(node.gpus.size())};
}

}  // namespace allot::core
