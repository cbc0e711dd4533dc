// Questions about past and present jobs, and their answers.
#pragma once

#include <optional>
#include <vector>

#include "model/job/change.h"
#include "model/journal.h"

namespace allot {

// With no states in the filter: the jobs that were in the queue at some time in the window. With states: the
// jobs that were in one of those states at some time in it.
struct HistoryQuery {
  JobFilter filter;
  std::optional<Instant> since;
  std::optional<Instant> until;
  bool with_steps = true;
  bool every_attempt = false;  // sacct --duplicates; otherwise a job's latest
  bool with_samples = false;
  // Only the rows of so many runs are looked at: those that ended last. Not with `filter.jobs`.
  std::optional<std::uint32_t> latest;

  static void fields(auto& s, auto& f) {
    f(1, s.filter)(2, s.since)(3, s.until)(4, s.with_steps)(5, s.every_attempt)(6, s.with_samples);
    f(7, s.latest);
  }
};

struct HistoryRow {
  Job job;
  std::vector<Step> steps;  // the batch script first
  std::vector<NodeSamples> samples;

  static void fields(auto& s, auto& f) { f(1, s.job)(2, s.steps)(3, s.samples); }
};

// A user has run jobs under an account.
struct Association {
  UserId user{};
  std::string account;

  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.account); }
};

}  // namespace allot
