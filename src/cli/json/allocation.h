// What a job holds on each of its nodes, down to the core.
#pragma once

#include "cli/json/writer.h"
#include "cli/listing/node_facts.h"

namespace allot::cli::json {

// Writes "job_resources", which is null for a job that has not started, and "gres_detail".
void write_allocation(Writer& out, const wire::QueueRow& row, const NodeIndex& nodes);

}  // namespace allot::cli::json
