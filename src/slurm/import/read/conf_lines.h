// The syntax that slurm.conf shares with the files beside it.
#pragma once

#include "base/result.h"
#include "slurm/import/records.h"

namespace allot::slurm {

// The settings of one line and its continuations. It is never empty.
using ConfLine = std::vector<Setting>;

// Reads the file with those that it includes, and adds the path of each to `files`. `cluster` is what %c
// stands for until the file sets ClusterName.
[[nodiscard]] Result<std::vector<ConfLine>> read_conf_lines(const std::string& path, std::string cluster,
                                                            std::vector<std::string>& files);

}  // namespace allot::slurm
