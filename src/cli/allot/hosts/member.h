// Starting and describing the daemon of a host that `allot init` or `allot join` has set up.
#pragma once

#include "cli/allot/local/daemon.h"

namespace allot::cli {

// Whether systemd is also to start it at each boot.
enum class AtBoot : std::uint8_t { as_it_is, start };

// Unless it runs. That is left to systemd if the folder is the system's and allot's units are installed.
// An agent is given a few seconds to find its controller.
[[nodiscard]] Result<RunningDaemon> start_member(const wire::Places& places, AtBoot at_boot);

// What `status` prints. Requires: daemon.host().
[[nodiscard]] std::string describe_member(const RunningDaemon& daemon);
// Prints each of the hosts' rules that it cannot keep as an error, and gives the exit status.
[[nodiscard]] int report_breaches(const RunningDaemon& daemon);
[[nodiscard]] std::string member_json(const RunningDaemon& daemon,
                                      const std::optional<wire::JoinToken>& token = {});

}  // namespace allot::cli
