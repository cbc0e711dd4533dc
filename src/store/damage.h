// What takes the place of a record that cannot be decoded, so that one bad row does not stop the cluster.
#pragma once

#include "model/job/job.h"
#include "model/site/cluster.h"
#include "store/sql.h"

namespace allot::store {

inline constexpr const char* kDamageAdvice =
    "bring a backup back with `allot restore`, whose manual page also says what to do without one";

// Once for each `what`, however often it is read. Any thread may call this.
void log_damage(std::string_view what, std::string_view consequence);

// Whether a record that could be decoded is that of its row, and has what the core takes for granted.
[[nodiscard]] bool is_coherent(const Job& job, JobId submission, RunId run);

struct StandIn {
  Job job;
  bool ends_the_job = false;  // the store has it as unfinished
};

// A job named DAMAGED, made of the row's other columns and of whichever of its two records is sound. Unless
// it is known how it ended it is cancelled, so that it never runs again and meets no `afterok`.
[[nodiscard]] StandIn stand_in(Sql& sql, RunId run, std::optional<Job> job, const Submission* submission);

// It is drained, since it may have been.
[[nodiscard]] NodeStatus stand_in_for_node(const std::string& name);

}  // namespace allot::store
