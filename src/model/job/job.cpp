#include "model/job/job.h"

#include <algorithm>

namespace allot {

Seconds Job::elapsed(Instant now) const {
  if (!run || run->boots_until) return Seconds{0};
  const Instant until = outcome ? outcome->time : run->suspended_at.value_or(now);
  // Between whole seconds, so that it equals the difference of the times that are shown beside it.
  const Seconds span{unix_seconds(until) - unix_seconds(run->start)};
  return std::max(Seconds{0}, span - std::chrono::round<Seconds>(run->suspended_for));
}

std::optional<Minutes> Job::time_limit() const { return run ? run->time_limit : request().time_limit; }

std::optional<Instant> Job::due() const {
  if (!run || !run->time_limit || run->suspended_at) return std::nullopt;
  return run->boots_until.value_or(run->start) + run->suspended_for + *run->time_limit;
}

bool selects(const JobSelector& selector, const Job& job) {
  if (!selector.tasks) return selector.job == job.id || selector.job == job.submission->id;
  return selector.job == job.submission->id && job.array &&
         !job.array->tasks.intersection(*selector.tasks).empty();
}

}  // namespace allot
