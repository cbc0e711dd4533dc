// The site of a cluster that has no site file: this machine, or what it is claimed to be.
#pragma once

#include "store/store.h"

namespace allot::daemon {

// What was asked for. If that is nothing and jobs are unfinished, it is what they were submitted to.
[[nodiscard]] Result<ClaimedHardware> hardware_to_claim(store::Store& store, const ClaimedHardware& asked);

// `machine` is the real hardware.
[[nodiscard]] Site own_site(Node machine, const ClaimedHardware& claimed);

}  // namespace allot::daemon
