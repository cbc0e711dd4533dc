// What only a dashboard asks of Slurm: what its nodes are doing, and where it means to start the waiting
// jobs.
#pragma once

#include <map>

#include "model/site/cluster.h"
#include "slurm/ask/tools.h"

namespace allot::slurm {

struct NodeVitals {
  Power power = Power::on;
  std::optional<std::uint64_t> load_hundredths;
  std::optional<std::uint64_t> free_memory_mib;  // not counting cache that could be given up
};

[[nodiscard]] Query vitals_query();
// By name.
[[nodiscard]] Result<std::map<std::string, NodeVitals>> read_vitals(const Result<Output>& output);

[[nodiscard]] Query planned_nodes_query();
// Of the jobs that backfill has planned for.
[[nodiscard]] Result<std::map<JobId, std::vector<std::string>>> read_planned_nodes(
    const Result<Output>& output);

}  // namespace allot::slurm
