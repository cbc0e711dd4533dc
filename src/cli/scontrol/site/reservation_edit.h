// Works out the reservation that a command's settings ask for.
#pragma once

#include "cli/scontrol/site/reservation_settings.h"

namespace allot::cli::scontrol {

// Both give an Error that has the message of Slurm's controller, and then a line of advice. The cluster makes
// the checks that need its jobs or its other reservations.

// Requires: `edit` was read for a creation. With no name, it is named after whom it is for: "root_1".
[[nodiscard]] Result<Reservation> new_reservation(const std::string& name, const ReservationEdit& edit,
                                                  const Site& site, Instant now);
[[nodiscard]] Result<Reservation> edited_reservation(const std::string& name, const ReservationEdit& edit,
                                                     const wire::ClusterState& cluster, Instant now);

// The flag that comes closest to its days. Any that are not all, the first five or the last two are `weekly`.
[[nodiscard]] Repeat repeat_of(const Reservation& reservation);

}  // namespace allot::cli::scontrol
