// The rows of each report.
#pragma once

#include "cli/sreport/ledger.h"
#include "cli/sreport/question.h"
#include "wire/calls.h"

namespace allot::cli::sreport {

// One resource of an account, a user or the cluster. Amounts are in resource-seconds.
struct Row {
  std::string account;
  std::optional<UserId> user;
  Resource resource;
  double count = 0;     // how many the cluster has
  double reported = 0;  // what it had to give
  double used = 0;
  // Only for the cluster. With `used`, the first four add up to `reported`.
  double down = 0;
  double planned_down = 0;
  double planned = 0;  // idle while jobs waited
  double idle = 0;
  double overcommitted = 0;  // awaited beyond that
};

// The cluster counts as there from `began`. Its reservation states are the maintenance in the period.
[[nodiscard]] std::vector<Row> rows_of(const Question& question, const Ledger& ledger,
                                       const wire::ClusterState& cluster, Instant began);

}  // namespace allot::cli::sreport
