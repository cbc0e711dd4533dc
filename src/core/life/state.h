// All that the core knows. The functions of this folder work on it; nothing outside the core sees it.
#pragma once

#include "core/effects.h"
#include "core/life/alarms.h"
#include "core/life/families.h"
#include "core/life/watchers.h"

namespace allot::core {

struct State {
  explicit State(Site declared) : site(std::move(declared)), nodes(site), planner(site, nodes) {}
  State(const State&) = delete;  // its parts refer to each other
  State& operator=(const State&) = delete;

  // Null if the job is unknown or has expired.
  [[nodiscard]] JobPtr job(JobId id) const {
    const auto found = jobs.find(id);
    return found == jobs.end() ? nullptr : found->second;
  }
  [[nodiscard]] const Family* family(JobId id) const {
    const auto found = families.find(id);
    return found == families.end() ? nullptr : &found->second;
  }

  Site site;
  Instant now;  // of the input in hand
  JobId next_id{1};

  // What is stored. Jobs change only through records.h.
  std::map<JobId, JobPtr> jobs;
  std::map<StepKey, Step> running_steps;

  // Indexes, which records.h keeps in step with `jobs`.
  NodePool nodes;
  Planner planner;
  std::map<JobId, Family> families;
  Watchers watchers;
  Alarms expiries;
  std::uint64_t pending_tasks = 0;
  std::uint64_t running_jobs = 0;

  // Work that changes have left to do. Doing it from lists keeps a long chain of dependencies off the stack.
  Alarms alarms;
  std::set<JobId> to_review;
  std::vector<std::pair<JobId, IndexSet>> to_separate;  // a group, and tasks whose counterparts have finished
  std::set<JobId> maybe_unused_families;
  std::set<std::pair<Instant, NodeIndex>> resting_nodes;

  Effects effects;
};

}  // namespace allot::core
