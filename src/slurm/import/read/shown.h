// What `scontrol show` prints, as records. What is unset, and what only reports on the present, is left out.
#pragma once

#include "base/result.h"
#include "slurm/import/records.h"

namespace allot::slurm {

// Fills `conf` and `cgroup`.
[[nodiscard]] Result<> read_shown_config(std::string_view text, Records& records);

[[nodiscard]] Result<std::vector<Record>> read_shown_partitions(std::string_view text);

// Neighbours that are alike share a record. `doubtful` gets the names of those that are in no partition and
// follow a free text, of which they may be a part: they are left out.
[[nodiscard]] Result<std::vector<Record>> read_shown_nodes(std::string_view text,
                                                           std::vector<std::string>& doubtful);

// Also as --oneliner prints them. `file` is empty for the output of a command. Times are left as they are.
[[nodiscard]] Result<std::vector<Record>> read_shown_reservations(std::string_view text,
                                                                  const std::string& file);

[[nodiscard]] std::vector<Record> read_shown_switches(std::string_view text);

}  // namespace allot::slurm
