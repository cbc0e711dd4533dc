// The site of a cluster that has no site file: this machine, or what it is claimed to be.
#pragma once

#include "store/store.h"

namespace allot::daemon {

// What was asked for. If that is nothing and jobs are unfinished, it is what they were submitted to.
[[nodiscard]] Result<ClaimedHardware> hardware_to_claim(store::Store& store, const ClaimedHardware& asked);

// `machine` is the real hardware.
[[nodiscard]] Site own_site(Node machine, const ClaimedHardware& claimed);

// Adds the nodes that stored jobs still run on and that the site has lost, as when the claim or the host's
// name has changed. They are in no partition, and so take no new jobs.
[[nodiscard]] Result<> keep_busy_nodes(Site& site, store::Store& store);

}  // namespace allot::daemon
