// Charges running jobs to their owners' fair share, and ranks the queue again as that changes.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// Counts, or stops counting, a record in State::spending.
void count_spending(State& state, const Job& job, bool counted);
// Brings the owner's stored consumption into line with State::spending, after a record has changed.
void charge(State& state, const Job* before, const Job& after);
// Books all usage up to now, as must be done before the half-life changes. Then call it again for the new
// rates.
void charge_everybody(State& state);

// When the queue is next to be ranked, if ever.
[[nodiscard]] std::optional<Instant> next_ranking(const State& state);
void rank_if_due(State& state);

}  // namespace allot::core
