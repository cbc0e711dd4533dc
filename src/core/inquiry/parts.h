// The questions that Inquiry puts to its state. Each requires a pending job, and changes nothing.
#pragma once

#include "core/inquiry/facts.h"
#include "core/life/state.h"

namespace allot::core {

[[nodiscard]] std::vector<NodeCount> count_nodes(const State& state, const JobPtr& job);
// Requires also: it is in the queue.
[[nodiscard]] std::vector<Rival> rivals_of(const State& state, const JobPtr& job);
[[nodiscard]] std::vector<JobPtr> users_of(const State& state, const Job& job, const Rejection& limit);

}  // namespace allot::core
