// Gathers what an answer needs from a source and from the caller's own files.
#pragma once

#include "cli/allot/answers/source/source.h"

namespace allot::cli::answers {

// "12", "12_3" or "12_[1-5]". A step, as in "12.0", stands for its job. A part of one of Slurm's
// heterogeneous jobs, as in "12+1", has the id that is their sum.
[[nodiscard]] Result<JobSelector> parse_job(std::string_view text);

// Whether `why` is rather about the second: a waiting job before a running one, and then the newest. Of an
// array, the tasks that are next.
[[nodiscard]] bool is_less_pressing(const Job& one, const Job& other);
// Of the rows whose `job` the selector names, or that are the caller's. Null if there is none.
template <class Row>
[[nodiscard]] Row* job_to_explain(std::vector<Row>& rows, const std::optional<JobSelector>& selector,
                                  UserId caller) {
  Row* best = nullptr;
  for (Row& row : rows) {
    const bool passes = selector ? selects(*selector, row.job) : row.job.user() == caller;
    if (passes && !row.job.settled() && (best == nullptr || is_less_pressing(best->job, row.job)))
      best = &row;
  }
  return best;
}

// The records of the job that is named; never empty. With no name: of the caller's job that ended last, or
// else of their newest. Fails with ENOENT if they have none.
[[nodiscard]] Result<std::vector<HistoryRow>> records_of(Source& source, const std::string& subject,
                                                         bool every_attempt = false);

// With the job's script, and other jobs if any of its runs has failed. Refuses anybody but the owner and the
// administrators, since all that is made of these tells of the logs and the script.
[[nodiscard]] Result<advice::Surroundings> surroundings_of(Source& source,
                                                           const std::vector<HistoryRow>& records);
[[nodiscard]] Result<> require_own(const Job& job, const Site& site);

// With its steps, its samples and its logs.
[[nodiscard]] advice::Patient patient_of(Source& source, const HistoryRow& record, std::size_t window_bytes);

// `own` are runs of the job itself, which may be too old to be among its owner's latest.
[[nodiscard]] Result<std::vector<HistoryRow>> runs_like(Source& source, const Job& job,
                                                        const std::vector<HistoryRow>& own,
                                                        const advice::Surroundings& cluster);

}  // namespace allot::cli::answers
