// The limits that hold for one job, out of all those of its QOS, its accounts and its owner.
#pragma once

#include "core/policy/rules.h"
#include "model/job/job.h"

namespace allot::core {

// The jobs that count together against an allowance. An absent or empty member does not narrow them.
struct TallyKey {
  const Qos* qos = nullptr;
  const Account* account = nullptr;
  std::optional<UserId> user;

  [[nodiscard]] bool is_whole_cluster() const { return *this == TallyKey{}; }
  friend auto operator<=>(const TallyKey&, const TallyKey&) = default;
};

// Points into the rules. A licence's count is a cap too, on the whole cluster's jobs.
struct Cap {
  LimitName limit;
  std::string_view holder;
  std::uint64_t allowed = 0;
  std::optional<TallyKey> tally;  // absent for a limit on each job

  [[nodiscard]] bool is_of_nodes() const {
    return limit.measure == LimitName::Measure::resource && limit.resource.kind == Resource::Kind::node;
  }
  [[nodiscard]] bool is_licence_count() const { return tally && tally->is_whole_cluster(); }
  // `used` is what other jobs have.
  [[nodiscard]] Rejection rejection(std::uint64_t asked, std::uint64_t used) const;
};

// The owner's exception, if it holds for this job.
[[nodiscard]] const Limits* exception_for(const Rules& rules, const Person& owner,
                                          const Submission& submission);

// In the order in which they are to be reported.
[[nodiscard]] std::vector<Cap> caps_of(const Rules& rules, const Person& owner, const Submission& submission,
                                       const Partition& partition);

// The tallies in which the job counts, of those that some allowance may be held against. Each is there once.
[[nodiscard]] std::vector<TallyKey> tallies_of(const Rules& rules, const Submission& submission,
                                               const std::vector<std::string>& partitions);

}  // namespace allot::core
