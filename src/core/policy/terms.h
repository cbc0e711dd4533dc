// The terms on which one job may run in one partition. Admission and the planner both go by them, so they
// cannot disagree.
#pragma once

#include "base/result.h"
#include "core/fit/demand.h"
#include "core/policy/caps.h"

namespace allot::core {

// How long running jobs are taken to stay. The two differ only if the policy predicts.
enum class Planned : std::uint8_t { as_expected, at_worst };

// Where a job is planned otherwise than by everybody's limits.
struct Planning {
  std::optional<Seconds> expected;  // how long it stays
  Planned others = Planned::as_expected;
  Millis lateness{0};  // against its own booking; it may make the next ones as late. Less than its limit.
};

// Points into the rules.
struct Terms {
  const Partition* partition = nullptr;
  Bounds bounds;                          // the partition's, less those that are lifted for this job
  std::optional<Minutes> partition_time;  // likewise
  std::vector<Cap> caps;
  Quantities licences;
  const Reservation* reservation = nullptr;  // the one that it asked for
  std::vector<const Reservation*> barriers;  // those that it must keep out of
  std::optional<Instant> switches_until;     // a start before then must be within --switches
  Planning planning;

  [[nodiscard]] std::optional<Minutes> longest_time() const;
  // The limit on time that the request passes, even at its --time-min.
  [[nodiscard]] std::optional<Rejection> over_time(const JobRequest& request) const;
};

// Fails if the job may not run there at all. The partition's state is not looked at.
[[nodiscard]] Result<Terms, Rejection> terms_of(const Rules& rules, const Person& owner,
                                                const Submission& submission, std::string_view partition,
                                                Instant now);

// When a job that is eligible from then stops waiting for its --switches. Nothing if it never waits.
[[nodiscard]] std::optional<Instant> end_of_switch_wait(const JobRequest& request, Instant eligible);

// The sum of the partition's weights over what a job has, rounded down. Nothing if it has no weights.
[[nodiscard]] std::optional<std::uint64_t> billing_of(const Partition& partition, const Quantities& held);

// All but billing, and GPUs by model.
[[nodiscard]] Quantities quantities_of(const Totals& totals, const Quantities& licences);
// Requires: the request was admitted.
[[nodiscard]] Quantities licences_of(const JobRequest& request);

}  // namespace allot::core
