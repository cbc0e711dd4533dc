#include "advice/fit/scaling.h"

#include <algorithm>
#include <map>

namespace allot::advice {
namespace {

// A size is worth its CPUs while it makes use of half of them, and gains a quarter of what the step up could.
constexpr double kLeastEfficiency = 0.5;
constexpr double kLeastGain = 0.25;

}  // namespace

Scaling scaling_of(const std::vector<const HistoryRow*>& runs) {
  std::map<std::uint32_t, std::vector<const Job*>> by_size;
  for (const HistoryRow* run : runs) {
    if (run->job.state == JobState::completed) by_size[run->job.submission->asked.cpus].push_back(&run->job);
  }
  Scaling scaling;
  if (by_size.size() < 2) return scaling;
  for (auto& [cpus, jobs] : by_size) {
    Scaling::Size size{.cpus = cpus, .runs = jobs.size(), .example = jobs.front()};
    std::ranges::sort(jobs, {}, [](const Job* job) { return time_taken(*job); });
    size.took = std::max(Millis{1},
                         (time_taken(*jobs[jobs.size() / 2]) + time_taken(*jobs[(jobs.size() - 1) / 2])) / 2);
    const Scaling::Size& smallest = scaling.sizes.empty() ? size : scaling.sizes.front();
    size.speed_up = static_cast<double>(smallest.took.count()) / static_cast<double>(size.took.count());
    size.efficiency = size.speed_up * smallest.cpus / cpus;
    scaling.sizes.push_back(size);
    const Scaling::Size& best = scaling.sizes[scaling.best];
    const double ideal_gain = (static_cast<double>(cpus) / best.cpus) - 1;
    if (size.efficiency >= kLeastEfficiency && (size.speed_up / best.speed_up) - 1 >= kLeastGain * ideal_gain)
      scaling.best = scaling.sizes.size() - 1;
  }
  return scaling;
}

}  // namespace allot::advice
