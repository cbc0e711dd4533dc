// Which site the daemon serves: a site file's, this machine, or what the machine is claimed to be.
#pragma once

#include "daemon/daemon.h"
#include "store/store.h"

namespace allot::daemon {

// What the settings ask for. If that is nothing, it is the last site file, or else the hardware that
// unfinished jobs were submitted to, and the settings are changed to say so.
[[nodiscard]] Result<Site> choose_site(Settings& settings, store::Store& store);

}  // namespace allot::daemon
