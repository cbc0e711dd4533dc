// The order of waiting jobs, by the rules and by fair share as of one moment. It never changes, so any thread
// may read it.
#pragma once

#include <memory>

#include "core/habits/promise.h"
#include "core/policy/fair_tree.h"
#include "model/job/job.h"

namespace allot::core {

// A job's place among those that are alike but for their age. It lasts as long as the rules do.
struct Place {
  Instant eligible;  // left out where jobs go in order of submission
  JobId submission{};
  std::uint32_t first_task = 0;
  JobId job{};

  friend auto operator<=>(const Place&, const Place&) = default;
};

// A place in the queue. The lesser goes first.
struct Rank {
  std::uint32_t negated_tier = 0;
  std::uint32_t negated_standing = 0;  // a job goes before those that it could preempt
  std::uint32_t negated_priority = 0;
  Place place;

  friend auto operator<=>(const Rank&, const Rank&) = default;
};

// The tier in which a waiting job is ranked: the highest of its partitions'. Once it has been requeued it is
// the lowest, or it could take the room back from the job that preempted it, for ever.
[[nodiscard]] std::uint32_t tier_of(const Rules& rules, const Job& job);

class Ranking {
 public:
  Ranking(std::shared_ptr<const Rules> rules, const People& people, const Consumptions& consumptions,
          Instant now);

  [[nodiscard]] const std::shared_ptr<const Rules>& rules() const { return rules_; }
  [[nodiscard]] Instant as_of() const { return as_of_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] double cpus() const { return cpus_; }
  [[nodiscard]] bool predicts() const { return rules_->site().policy == SchedulingPolicy::predictive; }

  // These take a promise if the policy predicts, and otherwise null. It stands in for the job's age.
  //
  // No factors if the site has no weights, or an administrator has set this job's priority. A job that was
  // sent to several partitions has the factor of the best.
  [[nodiscard]] std::optional<PriorityFactors> factors(const Job& job, Instant now,
                                                       const Promise* promise) const;
  [[nodiscard]] std::uint32_t priority(const Job& job, Instant now, const Promise* promise) const;
  [[nodiscard]] Rank rank(const Job& job, Instant now, const Promise* promise) const;
  [[nodiscard]] Place place(const Job& job) const;

 private:
  [[nodiscard]] double size_factor(const Submission& submission) const;

  std::shared_ptr<const Rules> rules_;
  Instant as_of_;
  std::size_t size_ = 0;  // of the tree of shares
  std::map<Payer, double> fair_shares_;
  double nodes_ = 0;  // these two are of the whole cluster
  double cpus_ = 0;
  double best_partition_ = 0;
  double best_qos_ = 0;
};

}  // namespace allot::core
