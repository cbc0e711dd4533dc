// Where a trace comes from.
#pragma once

#include "base/result.h"
#include "model/job/job.h"
#include "sim/trace.h"

namespace allot::sim {

// SWF or `sacct -P`, by its first line; plain or gzip. A malformed line is noted in the trace and skipped.
[[nodiscard]] Result<Trace> read_trace(const std::string& path);

// Adds a record of this cluster's history. The trace must be sorted afterwards.
void add_own_job(Trace& trace, const Job& job, const std::string& user);

}  // namespace allot::sim
