// One line of sacct: a job, or one of its steps.
#pragma once

#include <optional>
#include <string_view>

#include "cli/accounting/usage_fields.h"
#include "cli/sacct/selection.h"

namespace allot::cli::sacct {

// What all rows of one listing share.
struct Listing {
  std::string_view cluster;
  Instant now;
  accounting::UnitChoice units;
  std::optional<Window> truncate_to;  // -T
};

// Points into the HistoryRow that it was made from.
struct Row : accounting::UsageRow {
  const Job* job = nullptr;
  std::string_view cluster;
  JobState state = JobState::pending;
  ExitStatus exit;
  std::optional<Instant> start;
  std::optional<Instant> end;
  Seconds elapsed{0};
  Seconds suspended{0};
  Seconds waited{0};  // from when the job was free to start
  Totals size;        // what it holds, or what a job that has not started asks for
  Usage cpu;          // of the step, or of the job's finished steps
};

[[nodiscard]] Row job_row(const HistoryRow& history, const Listing& listing);
// Requires: `step` belongs to the job's run.
[[nodiscard]] Row step_row(const Job& job, const Step& step, const Listing& listing);

// The worst of the job's steps, once it has ended.
[[nodiscard]] ExitStatus derived_exit_of(const Job& job);
// What Totals lacks of the row's `size`. A step holds no licences.
[[nodiscard]] Quantities named_resources_of(const Row& row);

}  // namespace allot::cli::sacct
