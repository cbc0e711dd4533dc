// The records of squeue, `scontrol show job` and `scontrol show step`. Each function writes the members of
// one.
#pragma once

#include "cli/json/writer.h"
#include "cli/listing/node_facts.h"

namespace allot::cli::json {

// What all records of one listing share.
struct QueueContext {
  // `cluster` must outlive it.
  QueueContext(const wire::ClusterState& state, Instant time)
      : cluster(state.site.name), nodes(state, time), now(time) {}

  std::string_view cluster;
  NodeIndex nodes;
  Instant now;
};

// `row` should have its steps: they tell what of the allocation is in use.
void write_job(Writer& out, const wire::QueueRow& row, const QueueContext& context);

void write_step(Writer& out, const Job& job, const Step& step, const QueueContext& context);

}  // namespace allot::cli::json
