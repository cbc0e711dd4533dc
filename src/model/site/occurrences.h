// When a reservation holds.
#pragma once

#include "base/calendar.h"
#include "model/site/policy.h"

namespace allot {

// The stretch that is under way at `time`, or else the next. Nothing if it is over for good. One that never
// ends does so at Instant::max().
[[nodiscard]] std::optional<Window> next_occurrence(const Reservation& reservation, const Calendar& calendar,
                                                    Instant time);

// Whether both hold at some moment from `time` on.
[[nodiscard]] bool ever_coincide(const Reservation& a, const Reservation& b, const Calendar& calendar,
                                 Instant time);

}  // namespace allot
