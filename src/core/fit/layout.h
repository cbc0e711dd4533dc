// Chooses nodes for a job. Admission, starting and planning all use this, each with its own view of what is
// free, so they cannot disagree about what fits.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/fit/demand.h"

namespace allot::core {

enum class NodeIndex : std::uint32_t {};  // a position in Site::nodes

struct Candidate {
  NodeIndex index{};
  const Node* node = nullptr;
  bool required = false;  // by --nodelist
};

struct Slot {
  NodeIndex node{};
  std::uint32_t tasks = 0;
  Amounts amounts;
};

using Layout = std::vector<Slot>;  // in node order
using FreeOn = std::function<Amounts(const Candidate&)>;

// Uses the earliest of `candidates` that suffice, and as few as it can unless a range of nodes was asked for.
// Requires: each candidate suits the demand.
[[nodiscard]] std::optional<Layout> lay_out(const Demand& demand, const std::vector<Candidate>& candidates,
                                            const FreeOn& free_on);

[[nodiscard]] Amounts free_when_idle(const Candidate& candidate, const Demand& demand);
// The layout on idle nodes. If there is none, waiting cannot help.
[[nodiscard]] std::optional<Layout> lay_out_on_idle(const Demand& demand,
                                                    const std::vector<Candidate>& candidates);

}  // namespace allot::core
