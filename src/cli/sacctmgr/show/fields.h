// The fields of sacctmgr's format=.
#pragma once

#include "cli/accounting/arguments.h"
#include "cli/accounting/table.h"
#include "cli/sacctmgr/show/records.h"

namespace allot::cli::sacctmgr {

using Fields = std::vector<accounting::Field<Record>>;

[[nodiscard]] std::string default_format(Entity entity, bool with_associations, bool with_coordinators);

// With `as_tree`, the column of accounts is wider and justified left.
[[nodiscard]] Result<Fields> fields_named(const accounting::Words& format, bool as_tree);

}  // namespace allot::cli::sacctmgr
