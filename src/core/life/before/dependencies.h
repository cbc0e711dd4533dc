// Judges a waiting job's dependency against the other jobs.
#pragma once

#include "core/life/state.h"

namespace allot::core {

struct Progress {
  Dependency remaining;  // empty once it is met
  bool hopeless = false;
  std::optional<Instant> next_change;  // when an "after:ID+MINUTES" runs out
};

[[nodiscard]] Progress progress_of(const State& state, const Job& job);

// Of `candidates`, the tasks of a group whose "aftercorr" counterparts have finished, in sets that fared
// alike.
[[nodiscard]] std::vector<IndexSet> decided_tasks(const State& state, const Job& group,
                                                  const IndexSet& candidates);

// Names an array task by its array and index, even if the user gave its own id, and returns the ids that are
// not known. As in Slurm, a condition on one of those is met.
std::vector<JobId> resolve(const State& state, Dependency& dependency);

// Whether a family that waited for `dependency` would, through others, wait for itself.
[[nodiscard]] bool leads_back_to(const State& state, const Dependency& dependency, JobId family);

}  // namespace allot::core
