// The JSON of `scontrol show node`, `reservation` and `licenses`. Each function writes one record's members.
#pragma once

#include "cli/json/writer.h"
#include "cli/listing/node_facts.h"
#include "cli/listing/reservation_facts.h"

namespace allot::cli::scontrol {

// What a node's text and its JSON both derive from the rest of the cluster.
struct NodeSummary {
  std::vector<std::string> partitions;
  std::string configured_tres;
  std::string allocated_tres;
  std::optional<Instant> agent_started;
};

void write_node(json::Writer& out, const NodeView& view, const NodeSummary& summary);

void write_reservation(json::Writer& out, const ReservationView& view, const std::vector<NodeView>& nodes,
                       const std::vector<std::string>& flags);

void write_licence(json::Writer& out, const Licence& licence, std::uint64_t used);

}  // namespace allot::cli::scontrol
