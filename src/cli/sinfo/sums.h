// What the nodes of one line come to together.
#pragma once

#include <functional>

#include "cli/listing/node_measures.h"
#include "cli/sinfo/fields.h"

namespace allot::cli::sinfo {

struct Range {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

// Zeros for a group with no nodes.
[[nodiscard]] Range range_of(const NodeGroup& group, std::uint64_t (*amount)(const NodeView&));

// Amounts for range_of(). Those that a node has not reported are 0.
template <auto kMember>
[[nodiscard]] std::uint64_t of_node(const NodeView& view) {
  return std::invoke(kMember, *view.node);
}
template <auto kMeasure>
[[nodiscard]] std::uint64_t as_measured(const NodeView& view) {
  return kMeasure(view).value_or(0);
}
[[nodiscard]] std::uint64_t allocated_memory(const NodeView& view);  // in MiB

// Whether every node has reported it.
[[nodiscard]] bool is_measured(const NodeGroup& group, measures::Measure (*measure)(const NodeView&));

struct Tally {
  std::uint64_t allocated = 0;
  std::uint64_t idle = 0;
  std::uint64_t other = 0;

  [[nodiscard]] std::uint64_t total() const { return allocated + idle + other; }
  [[nodiscard]] std::string text() const;  // "1/2/0/3"
};

[[nodiscard]] Tally tally_nodes(const NodeGroup& group);
[[nodiscard]] Tally tally_cpus(const NodeGroup& group);

}  // namespace allot::cli::sinfo
