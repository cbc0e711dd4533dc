// The state of a copy of the plan, and the questions that are put to it.
#pragma once

#include "core/inquiry/facts.h"
#include "core/life/state.h"

namespace allot::core {

[[nodiscard]] std::unique_ptr<State> state_without_jobs(const Snapshot& snapshot);
// As if nothing but the lack of resources held it back.
[[nodiscard]] Job set_free(Job job, Instant eligible);

// Each of these requires a pending job, and changes nothing.
[[nodiscard]] std::vector<NodeCount> count_nodes(const State& state, const JobPtr& job);
// Requires also: it is in the queue. `foreign` is the snapshot, if its priorities are another scheduler's.
[[nodiscard]] std::vector<Rival> rivals_of(const State& state, const JobPtr& job, const Snapshot* foreign);
[[nodiscard]] std::vector<JobPtr> users_of(const State& state, const Job& job, const Rejection& limit);

}  // namespace allot::core
