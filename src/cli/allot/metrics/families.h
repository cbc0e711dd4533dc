// Every metric, as docs/admin/monitoring.md lists them. No label holds a user, a job or a node.
#pragma once

#include "cli/allot/metrics/exposition.h"
#include "wire/monitor.h"

namespace allot::cli::metrics {

// The part that a real Slurm tells too.
struct SlurmMetrics {
  struct Counts {
    Instant since;
    std::uint64_t jobs_submitted = 0;
    std::uint64_t jobs_started = 0;
    double last_cycle_s = 0;
  };

  ClusterTally tally;
  std::optional<Counts> counts;  // absent if its sdiag does not answer
};

// A family with no series is left out.
[[nodiscard]] Families families_of(const wire::monitor::Metrics& metrics);
[[nodiscard]] Families families_of(const SlurmMetrics& metrics);

}  // namespace allot::cli::metrics
