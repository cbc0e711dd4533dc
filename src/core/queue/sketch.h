// What the jobs of one shape need, in figures that can be compared with what is free in a few steps.
#pragma once

#include "core/plan/ground.h"

namespace allot::core {

// Holds until the rules, the owner's groups or the nodes that take work change.
struct Sketch {
  const Partition* partition = nullptr;   // the first that could run them; if null, the rest means nothing
  std::shared_ptr<const Suitable> nodes;  // there
  std::shared_ptr<const Terms> fenced;    // null unless reservations bear on them
  Millis limit{0};
  bool is_plain = false;  // nothing but room on the nodes can keep them waiting

  // No layout takes less than these.
  Extent extent;
  std::int64_t least_cpus = 0;

  // A usual layout: so many equal pieces.
  std::int64_t pieces = 0;
  Amounts piece;
  bool is_spread = false;  // no two pieces share a node
};

[[nodiscard]] Sketch sketch_of(const Ground& ground, const Job& job, Instant now);

}  // namespace allot::core
