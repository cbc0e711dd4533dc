// The jobs that hold resources, and when each is likely to end.
#pragma once

#include "core/forecast/stage.h"
#include "model/journal.h"

namespace allot::core {

class RunningJobs {
 public:
  void add(const JobPtr& job) { known_.insert_or_assign(job->id, Known{job}); }
  void remove(const Job& job) { known_.erase(job.id); }

  // Where the likely ends differ from the planned ones.
  struct Surprises {
    bool any_early = false;
    std::optional<Instant> first_overrun;  // the plan changes then
  };
  Surprises put_on(Stage& stage, const Ground& ground) const;

 private:
  // All but the job is worked out when it is first needed.
  struct Known {
    JobPtr job;
    Layout layout;
    Instant planned_end;
    Instant likely_end;
    Window believed;
  };

  static void renew(Known& known, const Ground& ground, Instant now);

  mutable std::map<JobId, Known> known_;
};

}  // namespace allot::core
