// The cluster's metrics, for `allot metrics` and for the dashboard's /metrics. Everybody may know them.
#pragma once

#include "advice/engine.h"
#include "base/result.h"
#include "cli/allot/commands.h"

namespace allot::cli::metrics {

inline constexpr std::string_view kContentType = "text/plain; version=0.0.4; charset=utf-8";

// Asks the cluster. Any thread may call it.
[[nodiscard]] Result<std::string> prometheus_text(advice::Engine engine);

// `allot metrics`. It chooses the engine as the answers do.
[[nodiscard]] Result<int> print_metrics(bool wants_slurm, Style style);

}  // namespace allot::cli::metrics
