// Keeps the file systems that jobs need in step with those that the site declares.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// The job with the needs that the site now gives it. Nothing if they are as they were.
[[nodiscard]] std::optional<Job> with_present_mounts(const Site& site, const Job& job);

// For every job that waits, or that runs and so may be requeued.
void review_mounts(State& state);

}  // namespace allot::core
