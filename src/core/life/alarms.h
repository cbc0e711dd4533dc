// At most one future moment for each job, at which it is to be looked at again.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "base/ids.h"
#include "base/time.h"

namespace allot::core {

class Alarms {
 public:
  // Replaces the job's alarm, or with no time clears it.
  void set(JobId job, std::optional<Instant> time) {
    if (const auto old = by_job_.extract(job)) by_time_.erase({old.mapped(), job});
    if (!time) return;
    by_job_.emplace(job, *time);
    by_time_.emplace(*time, job);
  }

  [[nodiscard]] std::size_t size() const { return by_job_.size(); }
  [[nodiscard]] std::optional<Instant> next() const {
    return by_time_.empty() ? std::nullopt : std::optional{by_time_.begin()->first};
  }

  // Clears the earliest alarm, if it is due by `now`, and says whose it was.
  [[nodiscard]] std::optional<JobId> take_due(Instant now) {
    if (by_time_.empty() || by_time_.begin()->first > now) return std::nullopt;
    const JobId job = by_time_.begin()->second;
    set(job, std::nullopt);
    return job;
  }

 private:
  std::map<JobId, Instant> by_job_;
  std::set<std::pair<Instant, JobId>> by_time_;
};

}  // namespace allot::core
