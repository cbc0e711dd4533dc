// The one place where a job's record changes. Every index is derived here from the old and the new record, so
// restoring the stored records rebuilds them all.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// Adds or replaces the record, and notes it for the store.
JobPtr save(State& state, Job job);
// The same, with a line in the audit trail.
JobPtr save(State& state, Job job, Event::Kind kind, std::optional<UserId> actor = std::nullopt);
// Adds a record that the store already has.
void restore(State& state, Job job);
// Derives anew all that depends on the rules. Requires: the nodes hold nothing.
void reindex(State& state);
// Drops the oldest finished records while there are too many.
void drop_excess(State& state);
// Drops finished records that are too old or too many, and then the families that nobody needs.
void expire(State& state);

// A record for just these of a group's tasks: a new one, with the rest left under the old id, or the same one
// if it has no others. Requires: `tasks` is a non-empty subset of the job's.
JobPtr separate(State& state, const JobPtr& job, const IndexSet& tasks);

// The records that the selector touches, whole. Empty if the job is unknown.
[[nodiscard]] std::vector<JobPtr> select(const State& state, const JobSelector& selector);

[[nodiscard]] JobId take_id(State& state);

}  // namespace allot::core
