// A command's ends of its tethers (host/io/tether.h), on a thread that lasts as long as the process.
#pragma once

#include "base/ids.h"
#include "wire/connection.h"

namespace allot::cli {

// Returns at once. If the supervisor is never reached, the connection gives session::Failed. Once it has
// been, a lost path is sought again until the controller says that the run has left the node.
[[nodiscard]] Result<wire::Connection> throw_lifeline(RunId run, std::string node, std::string ticket);

}  // namespace allot::cli
