// What planning stands on: the rules, the people, and what jobs hold of the nodes and of their allowances.
#pragma once

#include "core/habits/habits.h"
#include "core/plan/free/tallies.h"
#include "core/policy/terms.h"

namespace allot::core {

struct Ground {
  explicit Ground(std::shared_ptr<const Rules> first) : rules(std::move(first)), nodes(rules->site()) {}

  [[nodiscard]] const Site& site() const { return rules->site(); }

  // What a job would take with that layout. Where a node has GPUs of several models and the job takes any, it
  // claims as many of each as it might get.
  [[nodiscard]] Claim claim(const Terms& terms, const Layout& layout, std::string_view gpu_model) const;
  // What a run has, but for billing.
  [[nodiscard]] Quantities quantities(const Placement& placement, const JobRequest& request) const;

  // Count, or stop counting, a record in the tallies.
  void tally(const Job& job, bool counted);
  // Takes what a running job holds off the plan from `time` on, or puts it back.
  // Requires: its stay lasts beyond `time`.
  void plan_end(const Job& job, Instant time, bool ended);

  std::shared_ptr<const Rules> rules;
  People people;
  NodePool nodes;
  Tallies tallies;
  Habits habits;
};

[[nodiscard]] inline bool counts_as_submitted(const Job& job) {
  return !is_over(job.state) || job.outcome->requeue;
}

}  // namespace allot::core
