// The records of a running Slurm, before they are converted.
#pragma once

#include "slurm/import/live.h"
#include "slurm/import/records.h"

namespace allot::slurm {

struct LiveRecords {
  Records records;
  std::vector<std::string> unread;  // as in Traits
};

// As read_live_site().
[[nodiscard]] Result<LiveRecords> read_live_records(std::span<const Result<Output>> outputs,
                                                    const std::optional<std::string>& user);

}  // namespace allot::slurm
