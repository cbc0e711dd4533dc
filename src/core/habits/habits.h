// How long jobs really run, as learnt from each user's latest ones.
//
// A job is expected to be like its owner's past runs, each weighted by how recent and how similar it is. The
// job's own time limit counts as one more run, and so is all that there is to go by for a newcomer.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/snapshot.h"

namespace allot::core {

// Three means over the run times that a job may have. None passes its limit.
struct Estimate {
  double typical_s = 0;  // the geometric
  double mean_s = 0;
  double urgency = 0;  // of 1 / run time: what each second of waiting adds to the job's slowdown
};

class Habits {
 public:
  static constexpr std::size_t kRunsKept = 32;  // of each user

  // Passes over a run that was cut short through no doing of its own, or never began.
  void learn(const Job& ended);
  // The job has outlasted its estimate. That counts at once, and not only when it ends.
  void note_overrun(const Job& running, Instant now);

  // Of the whole run, given that it lasts longer than `so_far`.
  [[nodiscard]] Estimate expect(const Job& job, Seconds so_far = Seconds{0}) const;
  // Changes whenever that user's estimates may.
  [[nodiscard]] std::uint64_t revision(UserId user) const;
  // The run time of the job that has a CPU which is picked at random: a geometric mean, so that a few long
  // jobs do not move it.
  [[nodiscard]] Seconds usual_stay() const;

  // Of the users whose runs have changed since the last call. Nothing if there is none.
  [[nodiscard]] std::optional<Experience> take_news();
  // For a copy of the plan, which learns nothing further.
  void restore(const Experience& experience);

 private:
  struct Habit {
    std::vector<PastRun> runs;  // newest first
    std::uint64_t revision = 0;
  };

  void add(const Job& job, double lasted_s);
  void count_work(const PastRun& run, Instant ended);

  std::map<UserId, Habit> habits_;
  std::set<UserId> changed_;
  // Decaying sums over all runs: of CPUs times seconds, and of that times the logarithm of the seconds.
  double work_ = 0;
  double work_times_log_ = 0;
  Instant latest_end_;
};

}  // namespace allot::core
