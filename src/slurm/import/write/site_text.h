// Makes the text of a site file that passes the check.
#pragma once

#include "slurm/import/import.h"

namespace allot::slurm {

// Sets `text` and `warnings`. What allot would refuse is left out and added to `omissions`, with its origin
// from `records`. Fails if no site is left.
[[nodiscard]] Result<> write_site_text(const Site& site, const Records& records, Imported& imported);

}  // namespace allot::slurm
