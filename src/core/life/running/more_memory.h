// Runs a job again with more memory after it was killed for want of it, if it has asked for that.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// The submission for the next run of a job that has just ended: with twice the memory, or as much more as its
// cap and the site allow. Nothing if it ended otherwise, or can have no more.
[[nodiscard]] std::optional<Submission> with_more_memory(const State& state, const Job& job);

}  // namespace allot::core
