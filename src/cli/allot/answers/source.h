// Where the answers get their facts: the cluster, and the caller's own files. Errors are sentences for the
// user.
#pragma once

#include "advice/doctor/doctor.h"
#include "advice/fit/fit.h"
#include "model/snapshot.h"

namespace allot::wire {
struct Submitted;
}

namespace allot::cli::answers {

// "12", "12_3" or "12_[1-5]". A step, as in "12.0", stands for its job.
[[nodiscard]] Result<JobSelector> parse_job(std::string_view text);

[[nodiscard]] Result<Snapshot> snapshot(bool with_jobs);
[[nodiscard]] Result<std::vector<HistoryRow>> history(HistoryQuery query);

// The records of the job that is named, without their steps; never empty. With no name: of the caller's job
// that ended last, or else of their newest. Fails with ENOENT if they have none.
[[nodiscard]] Result<std::vector<HistoryRow>> records_of(const std::string& subject,
                                                         bool every_attempt = false);

// The site and its nodes alone.
[[nodiscard]] Result<advice::Surroundings> cluster_surroundings();
// With the job's script, and other jobs if any of its runs has failed. Refuses anybody but the owner and the
// administrators, since all that is made of these tells of the logs and the script.
[[nodiscard]] Result<advice::Surroundings> surroundings_of(const std::vector<HistoryRow>& records);
[[nodiscard]] Result<> require_own(const Job& job, const Site& site);
[[nodiscard]] std::optional<Payload> payload_of(const Job& job);

// With its steps, its samples and its logs.
[[nodiscard]] advice::Patient patient_of(const HistoryRow& record, std::size_t window_bytes);

// `own` are runs of the job itself, which may be too old to be among its owner's latest.
[[nodiscard]] Result<std::vector<HistoryRow>> runs_like(const Job& job, const std::vector<HistoryRow>& own,
                                                        const advice::Surroundings& cluster);
// Nothing if the cluster is of a release that does not say how it would admit a job.
[[nodiscard]] std::optional<advice::Quote> quote_of(const wire::Submitted& answer,
                                                    const advice::Tariff& tariff);
[[nodiscard]] advice::Quoter quoter(const Site& site);

}  // namespace allot::cli::answers
