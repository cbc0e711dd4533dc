// sacctmgr add, modify and delete.
#pragma once

#include "cli/sacctmgr/change/statement.h"

namespace allot::cli::sacctmgr {

// Asks first unless `immediate`, and reports what was done. Returns the exit status, which is 1 if there was
// nothing to do. It makes the whole change or none of it.
[[nodiscard]] Result<int> carry_out(const Statement& statement, bool immediate);

}  // namespace allot::cli::sacctmgr
