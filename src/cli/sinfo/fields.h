// The lines that sinfo lists, and their fields.
#pragma once

#include <span>
#include <vector>

#include "cli/listing/node_facts.h"
#include "cli/listing/table.h"

namespace allot::cli::sinfo {

// Nodes that look alike in the columns shown. It has none if a partition has no node that was asked for.
struct NodeGroup {
  const Site* site = nullptr;
  const Partition* partition = nullptr;  // the first, if no column tells partitions apart
  bool is_default = false;
  std::vector<NodeView> nodes;
};

// What a column does with nodes that differ in it.
enum class Differences : std::uint8_t {
  split,           // they get separate lines
  split_if_exact,  // with --exact; otherwise the line shows the least value and a '+', or a range
  add_up,
};

struct NodeField : Field<NodeGroup> {
  Differences differences = Differences::split;
};

[[nodiscard]] std::span<const NodeField> node_fields();

}  // namespace allot::cli::sinfo
