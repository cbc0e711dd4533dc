// scontrol's changes to a site. `create`, `delete` and `reconfigure` are in commands.h.
#pragma once

#include "cli/scontrol/words.h"

namespace allot::cli::scontrol {

inline constexpr Keyword kPartitionKey{"PartitionName", 3};
inline constexpr Keyword kReservationKey{"ReservationName", 3};

// These print their own errors, and return the status. `settings` is without the name.
[[nodiscard]] int update_partition(const std::string& name, const Settings& settings);
[[nodiscard]] int update_reservation(const Style& style, const std::string& name, const Settings& settings);

}  // namespace allot::cli::scontrol
