// The options of metrics.
#include <memory>

#include "cli/allot/line/subcommands.h"
#include "cli/allot/metrics/metrics.h"

namespace allot::cli {

Subcommand metrics_subcommand(Common& common) {
  const auto wants_slurm = std::make_shared<bool>();
  return {.name = "metrics",
          .summary = "Print the cluster's metrics, in Prometheus's text format",
          .parameters = {json_flag(common), slurm_flag(*wants_slurm)},
          .footer = "`allot web` serves the same text at /metrics.",
          .run = [&common, wants_slurm] { return metrics::print_metrics(*wants_slurm, common.style); }};
}

}  // namespace allot::cli
