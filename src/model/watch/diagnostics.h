// What a controller has done over some time, and how long that took.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/job/job.h"

namespace allot {

struct Histogram {
  struct Bucket {
    double most_s = 0;
    std::uint64_t count = 0;  // of those that no earlier bucket takes

    static void fields(auto& s, auto& f) { f(1, s.most_s)(2, s.count); }
  };
  std::vector<Bucket> buckets;  // shortest first; what passes the last is only in the totals
  std::uint64_t count = 0;
  double sum_s = 0;
  double last_s = 0;
  double longest_s = 0;

  void add(double seconds);
  static void fields(auto& s, auto& f) {
    f(1, s.buckets)(2, s.count)(3, s.sum_s)(4, s.last_s)(5, s.longest_s);
  }
};

// Calls that have something in common. Their time is until the first part of the answer.
struct CallTally {
  std::uint32_t id = 0;  // the number of their kind, or of their user
  std::string kind;      // empty for a user's
  std::uint64_t count = 0;
  double sum_s = 0;

  static void fields(auto& s, auto& f) { f(1, s.id)(2, s.kind)(3, s.count)(4, s.sum_s); }
};

// Each task of an array counts as a job. One that is requeued starts and ends again.
struct Diagnostics {
  struct Endings {
    JobState state = JobState::completed;
    std::uint64_t count = 0;

    static void fields(auto& s, auto& f) { f(1, s.state)(2, s.count); }
  };

  Instant since;
  std::uint64_t jobs_submitted = 0;
  std::uint64_t jobs_started = 0;
  std::vector<Endings> jobs_ended;  // one for each way to end
  Histogram waits;                  // from when a job became eligible until it started
  Histogram turns;                  // the scheduler's, with their commits
  Histogram commits;                // that wrote something
  std::uint64_t failed_commits = 0;
  std::vector<CallTally> calls_by_kind;
  std::vector<CallTally> calls_by_user;  // of the first few hundred users

  static void fields(auto& s, auto& f) {
    f(1, s.since)(2, s.jobs_submitted)(3, s.jobs_started)(4, s.jobs_ended)(5, s.waits)(6, s.turns);
    f(7, s.commits)(8, s.failed_commits)(9, s.calls_by_kind)(10, s.calls_by_user);
  }
};

}  // namespace allot
