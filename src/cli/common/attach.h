// Connections to a run's supervisors, which have said Attached: see wire/session.h. One to another host is
// carried by a thread of this process, and outlasts the loss of any agent or of the network.
#pragma once

#include "model/job/job.h"
#include "wire/connection.h"

namespace allot::cli {

// What to do about a node that the controller does not hear from. Waiting ends when the run has left it.
enum class IfSilent : std::uint8_t { wait, give_up };

[[nodiscard]] Result<wire::Connection> attach(RunId run, const std::string& node,
                                              IfSilent if_silent = IfSilent::wait);

// In the nodes' order: all or none. The error begins with a node's name.
[[nodiscard]] Result<std::vector<wire::Connection>> attach_all(RunId run,
                                                               const std::vector<std::string>& nodes);

}  // namespace allot::cli
