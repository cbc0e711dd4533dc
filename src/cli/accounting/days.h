// The days by which sacct and sreport choose their periods.
#pragma once

#include "base/time.h"

namespace allot::cli::accounting {

// The start of that day, in the user's time zone.
[[nodiscard]] Instant midnight_before(Instant now);

}  // namespace allot::cli::accounting
