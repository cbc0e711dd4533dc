// A running Slurm's nodes and rules, from its own commands.
#pragma once

#include <optional>
#include <span>

#include "model/site/site.h"
#include "slurm/ask/tools.h"
#include "slurm/import/omission.h"

namespace allot::slurm {

// A few, whatever the cluster's size. With a user, of the memberships only theirs are asked for, and nothing
// that bears neither on when a job starts nor on what it costs.
[[nodiscard]] std::vector<Query> site_queries(const std::optional<std::string>& user);

// What the answers must know of a Slurm beyond its rules.
struct Traits {
  std::string version;             // "22.05.8"
  bool has_accounting = false;     // there is a slurmdbd
  bool enforces_limits = false;    // AccountingStorageEnforce has `limits`, or what implies it
  bool enforces_accounts = false;  // the same for `associations`
  bool hides_jobs = false;         // PrivateData: other users' jobs
  bool hides_usage = false;        // the same for their usage
  bool schedules_memory = false;   // jobs are given memory, and wait for it
  bool backfills = false;
  bool weighs_jobs = false;     // priority/multifactor
  bool has_fair_tree = false;   // and not NO_FAIR_TREE or DEPTH_OBLIVIOUS
  bool bills_the_most = false;  // PriorityFlags=MAX_TRES and the like
  bool stores_scripts = false;  // AccountingStoreFlags=job_script
  enum class Gatherer : std::uint8_t { none, processes, cgroup };
  Gatherer gatherer = Gatherer::none;
  bool counts_file_cache = false;  // in MaxRSS
  Seconds sampling{0};             // of tasks; 0 if they are measured only at their end
  std::size_t backfill_depth = 0;  // bf_max_job_test; these two are 0 if it does not backfill
  Seconds backfill_interval{0};
  // Rules in force that can hold back, refuse or reorder jobs and that allot does not model, each as a noun
  // phrase in Slurm's words: "the job_submit plugin lua", "GrpTRESMins of account physics".
  struct Rule {
    std::string phrase;
    Subject subject;
  };
  std::vector<Rule> unmodelled;
  std::vector<std::string> unread;  // a sentence on each part that could not be read, such as the QOS

  // Whether its release is of an earlier year than 2000 + `year`.
  [[nodiscard]] bool is_before(std::uint32_t year) const;
};

struct LiveSite {
  Site site;  // as a site file would declare it; limits that Slurm does not enforce are left out
  Traits traits;
};

// `outputs` are those of site_queries(user), in order. Only the controller's settings, nodes and partitions
// are needed: without the rest, the site lacks those parts.
[[nodiscard]] Result<LiveSite> read_live_site(std::span<const Result<Output>> outputs,
                                              const std::optional<std::string>& user);

}  // namespace allot::slurm
