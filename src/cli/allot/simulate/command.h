// `allot simulate`.
#pragma once

#include "base/time.h"
#include "cli/allot/commands.h"
#include "model/site/scheduling.h"

namespace allot::cli {

inline constexpr std::string_view kOwnHistory = "history";

// Each machine is replayed under each policy.
struct Simulation {
  std::string trace;  // a path, or kOwnHistory
  std::optional<Instant> since;
  std::vector<std::uint32_t> processors;
  std::vector<std::string> site_files;
  std::vector<SchedulingPolicy> policies;  // if empty, each site's own
  std::string plot_file;
  bool wants_slurm = false;
};

[[nodiscard]] Result<int> simulate(const Simulation& simulation, Style style);

}  // namespace allot::cli
