// Changes of the site: by sacctmgr and scontrol, by a new site file, and by the end of a reservation. No job
// is lost to one. A job that runs goes on, and one that can no longer run waits, with the reason.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// Makes all the amendments, or refuses and makes none.
[[nodiscard]] std::optional<Rejection> amend_site(State& state, UserId caller, std::uint64_t revision,
                                                  std::vector<Amendment> amendments, PolicyChange record);

// The amendments stay.
[[nodiscard]] std::optional<Rejection> redeclare_site(State& state, UserId caller, Site declared,
                                                      Calendar calendar);

// If a reservation has begun or ended: plans afresh, and drops those of commands that are over for good.
void pass_boundaries(State& state);

// Puts the change on record, with the time and who made it.
void record_change(State& state, UserId actor, PolicyChange change);

}  // namespace allot::core
