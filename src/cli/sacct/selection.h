// Which jobs and steps sacct lists.
#pragma once

#include <map>
#include <optional>

#include "cli/accounting/arguments.h"
#include "model/history.h"
#include "words/slurm_words.h"

namespace allot::cli::sacct {

using accounting::Words;

// From `since`, up to but not including `until`. An absent end is open.
struct Window {
  std::optional<Instant> since;
  std::optional<Instant> until;

  // Whether it shares a moment with a span, which still lasts if it has no end.
  [[nodiscard]] bool overlaps(Instant from, std::optional<Instant> to) const {
    return (!until || from < *until) && (!since || !to || *to >= *since);
  }
};

// Slurm's defaults for the ends that -S and -E leave out, which depend on whether -j and -s were given.
// Fails if the start is after the end.
[[nodiscard]] Result<Window> complete_window(Window given, bool with_ids, bool with_states, Instant now);

struct Range {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

// The ids of -j, of which a workflow tool may pass thousands.
class IdList {
 public:
  IdList() = default;
  explicit IdList(const std::vector<JobOrStep>& ids);

  [[nodiscard]] bool empty() const { return by_job_.empty(); }
  [[nodiscard]] std::vector<JobSelector> selectors() const;
  // Whether the list is empty, or names the whole of the job, or names `step` if that is given.
  [[nodiscard]] bool names(const Job& job, std::optional<StepId> step) const;

 private:
  std::multimap<JobId, JobOrStep> by_job_;
};

// An empty list or an absent range lets every job through.
struct Selection {
  IdList ids;
  Window window;
  std::vector<SlurmState> states;
  std::vector<UserId> users;
  std::vector<GroupId> groups;
  Words names;
  Words accounts;
  Words partitions;
  Words qos;
  Words wckeys;
  Words reasons;
  Words constraints;  // the job must have asked for each
  Words nodes;
  Words clusters;
  std::optional<Range> node_count;
  std::optional<Range> cpu_count;
  std::optional<Range> time_limit_minutes;
  bool with_steps = true;
  bool every_attempt = false;

  // For the cluster. Its answer has every run that passes, and may have others.
  [[nodiscard]] HistoryQuery query() const;
  [[nodiscard]] bool passes(const Job& job) const;
  // These two are for a job that passes. -j 7.0 lists the step without its job's own row.
  [[nodiscard]] bool shows_job(const Job& job) const;
  [[nodiscard]] bool shows_step(const Job& job, const Step& step) const;
};

// sacct's Reason: why a job that has not started was held back, if not merely by other jobs. Else "None".
[[nodiscard]] std::string blocking_reason(const Job& job);

}  // namespace allot::cli::sacct
