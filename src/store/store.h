// The cluster's durable state, in one SQLite file. This is its only writer; history.h reads beside it.
//
// One thread at a time may use a Store. A write that succeeds is on disk; one that fails has changed nothing.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "base/result.h"
#include "model/journal.h"
#include "store/upkeep/receipt.h"

namespace allot::store {

class Sql;

// What a journal's new jobs came with. It is written once, and never changes.
struct Arrival {
  std::shared_ptr<const Submission> submission;
  std::uint64_t token = 0;  // 0 for none
  Payload payload;
};

class Store {
 public:
  // Creates the file, readable by its owner alone, or brings it to the current format. A store that has
  // less than its receipt says is set back: see upkeep/setback.h.
  [[nodiscard]] static Result<std::unique_ptr<Store>> open(const std::string& path);
  ~Store();

  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] Result<> commit(const std::vector<Arrival>& arrivals, const Journal& journal);
  [[nodiscard]] Result<> remember(const ClaimedHardware& hardware);
  // No lower id is given out from now on.
  [[nodiscard]] Result<> skip_ids_below(JobId id);
  // From now on its extent shows that the cluster has got further than any copy with that event as its last.
  [[nodiscard]] Result<> skip_events_past(std::int64_t event, Instant now);

  [[nodiscard]] Result<ClaimedHardware> claimed_hardware();
  // With no nodes, if none was ever stored.
  [[nodiscard]] Result<SiteSource> site();
  [[nodiscard]] Result<std::vector<Person>> people();
  [[nodiscard]] Result<std::vector<Consumption>> consumptions();
  [[nodiscard]] Result<ForecastRecord> forecast_record();
  [[nodiscard]] Result<JobId> next_id();
  [[nodiscard]] Result<std::vector<NodeStatus>> nodes();
  [[nodiscard]] Result<bool> has_unfinished_jobs();
  // Those on which a job has not reported its end. Reads every unfinished job.
  [[nodiscard]] Result<std::set<std::string>> busy_nodes();
  // The submissions with a job that is unfinished, or ended at `since` or later.
  [[nodiscard]] Result<std::vector<JobId>> submissions_active(Instant since);
  // Hands over the latest attempt of each of a submission's jobs. `take` may ask for steps, but not for jobs.
  // An unfinished one whose record is damaged is ended, and its bytes are kept in the table damaged_jobs.
  [[nodiscard]] Result<> for_each_job(JobId submission, const std::function<void(Job)>& take);
  // Oldest first.
  [[nodiscard]] Result<std::vector<Job>> latest_ended(UserId user, Instant since, std::size_t most);
  // Its latest attempt.
  [[nodiscard]] Result<std::optional<Job>> job(JobId id);
  [[nodiscard]] Result<std::vector<Step>> running_steps(RunId run);
  [[nodiscard]] Result<Payload> payload(JobId submission);
  [[nodiscard]] Result<std::optional<JobId>> submitted_with(UserId user, std::uint64_t token);

 private:
  friend class Pruner;

  Store(std::string path, std::unique_ptr<Sql> sql, Extent extent);

  std::string path_;
  std::unique_ptr<Sql> sql_;
  Extent extent_;
  Receipt receipt_;
};

}  // namespace allot::store
