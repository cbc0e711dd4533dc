// The store's tables, and how an older store becomes a current one. docs/internals/architecture.md describes
// the format.
#pragma once

#include "store/sql.h"

namespace allot::store {

// The `ended` of a run that has not settled, so that one range of an index holds live and recent jobs.
inline constexpr Instant kNotEnded = Instant::max();
// The `task` of a row that stands for several tasks. It sorts after every real one.
inline constexpr std::int64_t kSeveralTasks = std::int64_t{1} << 32;

// The jobs that stayed for 10^7 ms or more, about 3 hours, are in the index jobs_by_stay by the digits of
// that time. A query must have this very term to use it.
#define ALLOT_STAYED_LONG "ended - submitted BETWEEN 10000000 AND 999999999999999"
inline constexpr Millis kLongStay{10'000'000};
inline constexpr int kLeastStayDigits = 8;
inline constexpr int kMostStayDigits = 15;

// Throws if the file is not ours, or is newer.
[[nodiscard]] std::size_t format_of(Sql& sql);

// Creates the tables or brings them up to date. A file that is not ours, or is newer, is left untouched.
void migrate(Sql& sql);

[[nodiscard]] std::size_t newest_format();

}  // namespace allot::store
