// Some nodes, sorted into kinds. Nodes of a kind have the same hardware, features and partitions, so what
// holds for one of them when idle holds for all, and a question about 10,000 nodes is one about a few.
#pragma once

#include "core/plan/free/vacancies.h"

namespace allot::core {

enum class KindIndex : std::uint32_t {};

struct NodeSet {
  struct Kind {
    KindIndex index{};
    std::vector<Candidate> nodes;
  };

  std::vector<Candidate> nodes;  // in node order, as are each kind's
  NodeBits members;
  std::vector<Kind> kinds;
  bool any_required = false;

  // The layout on these, if they are idle, is as good as that on all.
  [[nodiscard]] std::vector<Candidate> sample_for(const Demand& demand) const;
};

// What any layout of a demand on a set must have.
struct Extent {
  std::size_t nodes = 0;  // at least so many
  Load load;              // and on each of them this much,
  Amounts amounts;        // which takes at least this
};

[[nodiscard]] Extent extent_of(const Demand& demand, const NodeSet& set);

}  // namespace allot::core
