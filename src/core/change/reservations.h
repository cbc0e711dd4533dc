// Whether a command may make a reservation, given the jobs and the other reservations.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// Chooses its nodes if it has only a count. What it had before the command is not questioned.
// Requires: it is well formed, and names only nodes that the site has.
[[nodiscard]] std::optional<Rejection> place_reservation(const State& state, Reservation& reservation);

}  // namespace allot::core
