// Whether the site has what a request names.
#pragma once

#include "core/plan/ground.h"

namespace allot::core {

// Checks partitions, nodes, features, the reservation and licences, and offers the names that there are.
[[nodiscard]] Result<void, Refusal> check_names(const Ground& ground, const JobRequest& request);

}  // namespace allot::core
