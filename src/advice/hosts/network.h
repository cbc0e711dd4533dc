// What the site's network policy means for a script, or for a job that could not connect. Pure.
#pragma once

#include "model/hosts/network.h"
#include "model/job/request.h"

namespace allot::advice {

// "compute nodes reach only the cluster and cloud-storage (192.0.2.7, tcp 443)".
[[nodiscard]] std::string reach_text(const NetworkPolicy& policy, Instant time);

// The destination that has the first IPv4 address in the line, preferring one that is open. Null if none has.
[[nodiscard]] const Destination* destination_in(std::string_view line, const NetworkPolicy& policy,
                                                Instant time);
// When it lapses or has lapsed, and whom to ask. Requires: it has an end.
[[nodiscard]] std::string lapse_text(const Destination& exception, Instant now);

// On downloads, and on exceptions that lapse before `latest_end`.
[[nodiscard]] std::vector<Remark> remarks_on_network(std::string_view script, const NetworkPolicy& policy,
                                                     Instant now, Instant latest_end);

}  // namespace allot::advice
