// Finds room for one job on the nodes' timelines, now or later. Changes nothing.
#pragma once

#include "base/result.h"
#include "core/plan/node_pool.h"

namespace allot::core {

struct Opening {
  std::string partition;
  Layout layout;
  Window window;
  std::optional<Minutes> time_limit;  // less than was asked if --time-min or a deadline made it fit
};

// Room that is free now and that nothing planned needs before the job's limit.
[[nodiscard]] std::optional<Opening> opening_now(const Site& site, const NodePool& nodes,
                                                 const JobRequest& request, Instant now);

// The earliest room if jobs end at their limits, or why there is none on the nodes that are up.
[[nodiscard]] Result<Opening, Rejection> opening_later(const Site& site, const NodePool& nodes,
                                                       const JobRequest& request, Instant not_before);

[[nodiscard]] Forecast forecast_of(const Opening& opening, const NodePool& nodes);

// Null if the site has no such partition.
[[nodiscard]] const Partition* find_partition(const Site& site, std::string_view name);

}  // namespace allot::core
