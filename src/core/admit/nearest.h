// For a request that is too large: which amounts are to blame, and how far they must come down.
#pragma once

#include "core/plan/search.h"

namespace allot::core {

struct NearestFit {
  std::vector<Rejection> rejections;       // never empty
  std::optional<ResourceRequest> fitting;  // absent if no smaller amounts would help
};

// Requires: the request does not fit the partition's idle nodes.
[[nodiscard]] NearestFit nearest_fit(const NodePool& nodes, const Terms& terms,
                                     const ResourceRequest& request);

// The largest amounts that keep the job within all its limits too, if any do.
[[nodiscard]] std::optional<ResourceRequest> nearest_allowed(const Ground& ground, const Terms& terms,
                                                             const ResourceRequest& request);

}  // namespace allot::core
