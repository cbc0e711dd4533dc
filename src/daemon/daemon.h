// A whole cluster in one process: the controller, this host's agent, and the door between commands and them.
#pragma once

#include <functional>

#include "daemon/settings.h"

namespace allot::daemon {

// Serves until it is told to stop. `on_ready` is called once commands can connect; an error comes only
// before, or from jobs that it was to cancel and could not.
[[nodiscard]] Result<> run(Settings settings, const std::function<void()>& on_ready);

}  // namespace allot::daemon
