// The records of nodes and partitions, which sinfo and scontrol share.
#pragma once

#include "cli/json/writer.h"
#include "cli/listing/node_facts.h"

namespace allot::cli::json {

// Slurm's base state, and then its flags: {"IDLE", "DRAIN"}.
[[nodiscard]] std::vector<std::string> node_state_names(const NodeView& view);

[[nodiscard]] std::vector<std::string> names_of(const std::vector<NodeView>& nodes);

// Where a node's agent listens. On one machine, that is the node's name and the port 0.
struct Endpoint {
  std::string host;
  std::uint32_t port = 0;
};
[[nodiscard]] Endpoint endpoint_of(const NodeView& view);

// What of a partition's record takes a pass over its nodes.
struct PartitionSize {
  std::string hostlist;
  Totals all;
};
[[nodiscard]] PartitionSize size_of(const Partition& partition, const NodeIndex& index);

// Writes the members of the partition's record.
void write_partition(Writer& out, const Partition& partition, const PartitionSize& size);

}  // namespace allot::cli::json
