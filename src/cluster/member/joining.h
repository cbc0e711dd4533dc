// A host's side of its enrolment.
#pragma once

#include "cluster/exchange.h"
#include "trust/token.h"

namespace allot::cluster {

// Has the controller that the token names certify a new key, and makes the host folder. `membership` gives
// the name. The secret goes only to a controller of the pinned authority. Requires: the exchange is not
// started.
[[nodiscard]] Result<trust::HostFolder> enrol(Exchange& exchange, const std::string& state_dir,
                                              const trust::Token& token, trust::Membership membership,
                                              const Node& hardware);

}  // namespace allot::cluster
