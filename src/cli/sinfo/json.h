// sinfo --json.
#pragma once

#include "cli/json/option.h"
#include "cli/sinfo/fields.h"

namespace allot::cli::sinfo {

// A record for each group. As in Slurm, what its nodes need not have in common is the first one's.
void print_json(const json::Request& request, const wire::ClusterState& cluster,
                const std::vector<NodeGroup>& groups, Instant now);

}  // namespace allot::cli::sinfo
