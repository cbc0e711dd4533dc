// What scancel's command line and variables ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/common/filters.h"
#include "cli/common/options.h"

namespace allot::cli::scancel {

struct Settings {
  std::vector<JobOrStep> ids;
  JobFilter filter;  // without `jobs`
  std::optional<std::string> reservation;
  std::optional<std::string> wckey;
  std::string filters_text;  // "job_name=a user_name=b ", as Slurm lists them; empty if there are none

  std::optional<int> signal;
  SignalScope scope = SignalScope::steps;
  std::optional<std::string> clusters;
  bool interactive = false;
  bool quiet = false;
  bool verbose = false;
};

// There is at least one id or one filter.
[[nodiscard]] Result<Settings, Exit> read_settings(int argc, char** argv);

}  // namespace allot::cli::scancel
