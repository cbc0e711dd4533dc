// All that the core knows. The functions of this folder work on it; nothing outside the core sees it.
#pragma once

#include "core/effects.h"
#include "core/forecast/forecaster.h"
#include "core/life/alarms.h"
#include "core/life/before/families.h"
#include "core/life/before/watchers.h"
#include "core/life/by_id.h"
#include "core/nodes/evidence.h"
#include "core/queue/planner.h"

namespace allot::core {

// What one payer's running jobs add to their usage each second.
struct Spending {
  double rate = 0;
  std::uint64_t jobs = 0;
};

// The work that is left to do on nodes: see nodes/tending.h. It is all derived from their statuses and the
// plan.
struct Tending {
  std::set<NodeIndex> due;
  Alarms<NodeIndex> alarms;
  std::set<NodeIndex> to_switch;  // these two: for a look at whether to power it off or on
  Alarms<NodeIndex> switch_alarms;
  std::map<NodeIndex, Instant> needed_at;  // by the first job that is planned there
  std::set<NodeIndex> being_fenced;
  std::set<NodeIndex> usurped;  // another machine speaks for it, and is not heard while it has jobs
  std::map<ErrandKind, std::set<NodeIndex>> new_errands;
};

struct State : Ground {
  State(std::shared_ptr<const SiteSource> made_of, const std::shared_ptr<const Rules>& first)
      : Ground(first),
        source(std::move(made_of)),
        planner(*this, std::make_shared<const Ranking>(first, People{}, Consumptions{}, Instant{})) {}
  State(const State&) = delete;  // its parts refer to each other
  State& operator=(const State&) = delete;

  // Null if the job is unknown or has expired.
  [[nodiscard]] JobPtr job(JobId id) const { return jobs[id]; }
  [[nodiscard]] const Family* family(JobId id) const { return families[id].get(); }

  Instant now;  // of the input in hand
  JobId next_id{1};

  // What is stored. Jobs change only through records.h.
  ById<JobPtr> jobs;
  std::map<StepKey, Step> running_steps;
  std::shared_ptr<const SiteSource> source;
  Consumptions consumptions;
  std::map<std::string, NodeStatus> absent_nodes;  // the site lacks them, and may get them back

  // Indexes, which records.h keeps in step with `jobs`, as it does the ground's nodes and tallies.
  Planner planner;
  Forecaster forecaster{*this, planner};
  std::map<Payer, Spending> spending;
  ById<std::unique_ptr<Family>> families;
  Watchers watchers;
  std::set<std::pair<std::string, JobId>> attended;  // by the host on which their srun or salloc is
  Alarms<JobId> expiries;
  std::uint64_t pending_tasks = 0;
  std::uint64_t running_jobs = 0;

  // Work that changes have left to do. Doing it from lists keeps a long chain of dependencies off the stack.
  Alarms<JobId> alarms;
  std::set<JobId> to_review;
  std::vector<std::pair<JobId, IndexSet>> to_separate;  // a group, and tasks whose counterparts have finished
  std::set<JobId> maybe_unused_families;
  Tending tending;
  std::optional<Instant> next_boundary = Instant{};  // of a reservation
  bool shares_changed = true;                        // these two: since the queue was ranked
  bool has_new_payer = false;

  Evidence evidence;
  Effects effects;
};

}  // namespace allot::core
