// The store's tables, and how an older store becomes a current one. docs/internals/architecture.md describes
// the format.
#pragma once

#include "store/sql.h"

namespace allot::store {

// The `ended` of a run that has not settled, so that one range of an index holds live and recent jobs.
inline constexpr Instant kNotEnded = Instant::max();
// The `task` of a row that stands for several tasks. It sorts after every real one.
inline constexpr std::int64_t kSeveralTasks = std::int64_t{1} << 32;

// Creates the tables or brings them up to date. A file that is not ours, or is newer, is left untouched.
void migrate(Sql& sql);

}  // namespace allot::store
