#include "core/forecast/running_jobs.h"

#include <cmath>

namespace allot::core {
namespace {

constexpr std::size_t kLooksToEstimate = 16;
// An estimate is kept until the job has run for a further part of its time so far.
constexpr int kRenewalsPerDoubling = 8;

}  // namespace

void RunningJobs::renew(Known& known, const Ground& ground, Instant now) {
  const Job& job = *known.job;
  if (known.layout.empty()) known.layout = ground.nodes.held_by(job);
  ground.nodes.count_looks(kLooksToEstimate);
  const Seconds so_far = job.elapsed(now);
  known.planned_end = known.likely_end = stay_of(job).end;
  if (job.state == JobState::running && !job.configuring() && !job.run->preemption) {
    const Seconds whole{std::llround(ground.habits.expect(job, so_far).typical_s)};
    const Instant due = job.due().value_or(Instant::max());
    const bool by_limit = whole >= job.time_limit().value_or(kPlanningHorizon);
    known.likely_end = by_limit ? std::min(due, now + kPlanningHorizon) : now + whole - so_far;
  }
  known.believed = {now, std::min(known.likely_end, now + (Millis{so_far} / kRenewalsPerDoubling))};
}

RunningJobs::Surprises RunningJobs::put_on(Stage& stage, const Ground& ground) const {
  const Instant now = stage.now();
  Surprises surprises;
  for (auto& [id, known] : known_) {
    if (now < known.believed.start || now >= known.believed.end) renew(known, ground, now);
    if (known.likely_end < known.planned_end) surprises.any_early = true;
    if (known.job->run->expected && known.likely_end > known.planned_end)
      surprises.first_overrun = std::min(known.planned_end, surprises.first_overrun.value_or(Instant::max()));
    stage.add_running(known.layout, {known.likely_end - now, known.planned_end - now});
  }
  return surprises;
}

}  // namespace allot::core
