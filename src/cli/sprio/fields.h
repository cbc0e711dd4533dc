// The columns of sprio.
#pragma once

#include "cli/listing/table.h"
#include "wire/calls.h"

namespace allot::cli::sprio {

// A waiting job in one of its partitions, or the row of weights.
struct Line {
  std::optional<JobId> job;  // absent in the row of weights
  std::string partition;
  std::string cluster;
  UserId user{};
  std::uint32_t priority = 0;
  std::int64_t nice = 0;
  PriorityFactors factors;
  PriorityWeights weights;
};

// All 0 where jobs go in order of submission.
[[nodiscard]] PriorityWeights weights_of(const Site& site);

// One for each partition that the job may run in.
[[nodiscard]] std::vector<Line> lines_of(const wire::QueueRow& row, const Site& site);

[[nodiscard]] std::span<const Field<Line>> all_fields();

struct Look {
  bool long_form = false;
  bool normalised = false;
  bool with_user = false;
  bool with_cluster = false;
};

// The short form has only the factors that have a weight.
[[nodiscard]] std::string default_format(const Look& look, const PriorityWeights& weights);

}  // namespace allot::cli::sprio
