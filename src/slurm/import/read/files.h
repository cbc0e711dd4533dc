// Slurm's files, as records. An error names the file and the line.
#pragma once

#include "base/result.h"
#include "base/time.h"
#include "slurm/import/records.h"

namespace allot::slurm {

// slurm.conf, and gres.conf, topology.conf and cgroup.conf if they lie beside it. Adds each path to `files`.
[[nodiscard]] Result<> read_conf(const std::string& path, Records& records, std::vector<std::string>& files);

// What `sacctmgr dump` writes, what `sacctmgr --parsable2 show qos` prints, or sacctmgr's commands. It adds
// to what earlier files have declared.
[[nodiscard]] Result<> read_accounting(const std::string& path, Records& records);

// What `scontrol show reservation` prints, or `scontrol create reservation` commands.
[[nodiscard]] Result<> read_reservations(const std::string& path, Instant now, Records& records);

}  // namespace allot::slurm
