// Says when waiting jobs are likely to start, and keeps the record of how that turned out.
#pragma once

#include "core/forecast/foresight.h"
#include "core/forecast/running_jobs.h"
#include "core/forecast/track_record.h"
#include "core/queue/planner.h"

namespace allot::core {

class Forecaster {
 public:
  // Refers to both, which must outlive it.
  Forecaster(const Ground& ground, const Planner& planner) : ground_(ground), planner_(planner) {}

  // For the head of the queue, or with `only` for those jobs.
  [[nodiscard]] Foresight foresee(Instant now, const std::set<JobId>& only);
  // For a job that is not in the queue, and has this room after all that is booked.
  [[nodiscard]] Forecast suppose(Instant now, const JobPtr& job, const Opening& opening,
                                 Instant not_before) const;

  void note_change() { is_outdated_ = true; }
  // When the last foresight should be replaced. The dearer it was, the later.
  [[nodiscard]] std::optional<Instant> next_due(Instant now) const;

  RunningJobs running;
  TrackRecord record;

 private:
  [[nodiscard]] Instant likely_start(Instant rehearsed, Rank rank, bool is_informed) const;

  const Ground& ground_;
  const Planner& planner_;
  bool is_outdated_ = false;
  Window rest_;
};

}  // namespace allot::core
