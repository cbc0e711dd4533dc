// The fields of sacctmgr's format=.
#pragma once

#include "cli/accounting/arguments.h"
#include "cli/accounting/table.h"
#include "cli/sacctmgr/records.h"

namespace allot::cli::sacctmgr {

using Fields = std::vector<accounting::Field<Record>>;

// Whether `word` is `keyword`, or at least `least` letters from its start, in any letter case.
[[nodiscard]] bool abbreviates(std::string_view word, std::string_view keyword, std::size_t least);

[[nodiscard]] std::string default_format(Entity entity, bool with_associations, bool with_coordinators);

// With `as_tree`, an account is indented by its depth.
[[nodiscard]] Result<Fields> fields_named(const accounting::Words& format, bool as_tree);

}  // namespace allot::cli::sacctmgr
