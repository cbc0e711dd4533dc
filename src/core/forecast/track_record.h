// How wrong the latest forecasts were, and from that the range around a new one.
#pragma once

#include <map>

#include "model/forecast_record.h"
#include "model/job/job.h"

namespace allot::core {

class TrackRecord {
 public:
  void restore(ForecastRecord record);

  // In which four of five jobs with such a forecast have started. It contains `likely`.
  [[nodiscard]] Window range(Instant now, Instant likely) const;
  [[nodiscard]] const ForecastAccuracy& accuracy() const { return accuracy_; }

  // Takes a job's first forecast as a trial, but of one user's at most one a minute, so that a batch of like
  // jobs does not crowd out the rest.
  void note_forecast(const Job& job, Instant now, const Forecast& forecast);
  // Gives the record whenever enough of it is new to be worth saving.
  [[nodiscard]] std::optional<ForecastRecord> note_start(JobId job, Instant now);
  // It has left the queue otherwise, or was changed.
  void forget(JobId job) { open_.erase(job); }

 private:
  struct OpenTrial {
    Instant made;
    Instant likely;
    Window range;
  };

  void take_stock();

  ForecastRecord record_;
  std::size_t new_trials_ = 0;
  ForecastAccuracy accuracy_;
  // Of the real wait to the forecast one. They begin as on the public traces.
  double low_ratio_ = 0.25;
  double high_ratio_ = 3;
  std::map<JobId, OpenTrial> open_;
  std::map<UserId, Instant> last_taken_;
};

}  // namespace allot::core
