// Which site the daemon serves: a site file's, this machine, or what the machine is claimed to be.
#pragma once

#include "daemon/daemon.h"
#include "store/store.h"

namespace allot::daemon {

// What the settings ask for. If that is nothing and jobs are unfinished, it is what those were submitted to,
// and the settings are changed to say so.
[[nodiscard]] Result<Site> choose_site(Settings& settings, store::Store& store);

}  // namespace allot::daemon
