// The list of what was not carried over, for people.
#pragma once

#include "slurm/import/omission.h"

namespace allot::slurm {

// Lines without their newlines, safe for a terminal. First come the rules that are lost, then what is not
// needed. Of many that are alike it gives the first few and a count, so that it stays below 1 MiB.
[[nodiscard]] std::vector<std::string> report_lines(const std::vector<Omission>& omissions);

}  // namespace allot::slurm
