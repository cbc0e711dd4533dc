// For a request that is too large: which amounts are to blame, and how far they must come down.
#pragma once

#include "core/plan/node_pool.h"

namespace allot::core {

// The layout on the partition's idle nodes, on as few of them as the request allows.
[[nodiscard]] std::optional<Layout> smallest_layout(const NodePool& nodes, std::string_view partition,
                                                    const ResourceRequest& request);

struct NearestFit {
  std::vector<Rejection> rejections;       // never empty
  std::optional<ResourceRequest> fitting;  // absent if no smaller amounts would help
};

// Requires: the request has no smallest_layout().
[[nodiscard]] NearestFit nearest_fit(const NodePool& nodes, std::string_view partition,
                                     const ResourceRequest& request);

}  // namespace allot::core
