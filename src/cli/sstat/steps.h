// Finding a job's running steps, and asking their supervisors what they use.
#pragma once

#include <string>
#include <vector>

#include "cli/accounting/usage_fields.h"
#include "cli/common/client.h"
#include "cli/common/filters.h"
#include "wire/session.h"

namespace allot::cli::sstat {

// The steps of `jobs` that `id` names. An id with no step names all of each job's steps, or else the first
// that srun started.
[[nodiscard]] std::vector<Step> named_steps(const std::vector<wire::QueueRow>& jobs, const JobOrStep& id,
                                            bool all_steps);

[[nodiscard]] Result<wire::session::UsageReport> ask_supervisor(RunId run, const std::string& node);

struct NodeReading {
  std::string node;
  Usage usage;
  std::uint64_t memory_bytes = 0;
  std::vector<std::uint32_t> pids;
};

// One reading for each node on which the step still runs.
[[nodiscard]] Result<std::vector<NodeReading>> read_usage(const Step& step);

struct Row : accounting::UsageRow {
  std::vector<std::string> nodes;
  std::vector<std::uint32_t> pids;
};

// Adds the readings up. The row points to `step`.
[[nodiscard]] Row row_of(const Step& step, const std::vector<NodeReading>& readings,
                         accounting::UnitChoice units);

}  // namespace allot::cli::sstat
