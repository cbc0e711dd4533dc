#include "core/habits/promise.h"

#include <algorithm>
#include <cmath>

namespace allot::core {
namespace {

// Exponents.
constexpr double kOfCost = 0.5;
constexpr double kOfWait = 0.67;

constexpr double kHeadStartSeconds = 400;
// What a job's merit has grown by, besides, as it falls overdue.
constexpr double kImpatience = 2.5;
// Trying one job of a batch shows whether the rest will fail at once, and so is worth more than that job.
constexpr std::uint64_t kMostUntried = 16;
constexpr Seconds kMargin{400};

// Patience follows the site's own jobs, so that the policy works alike whether they take minutes or weeks.
constexpr double kPatienceInStays = 3.5;
constexpr std::chrono::hours kLeastPatience{1};

// Merits lie between these, but for absurd jobs.
constexpr double kLeastMerit = -24;
constexpr double kMostMerit = 12;
constexpr double kBestInTime = 0.99;

}  // namespace

double Promise::standing(Millis waited) const {
  if (waited >= patience) return 1;
  const std::chrono::duration<double> wait = std::max(waited, Millis{0});
  const double grown =
      merit + (kOfWait * std::log(wait.count() + kHeadStartSeconds)) + (kImpatience * (wait / patience));
  return std::clamp((grown - kLeastMerit) / (kMostMerit - kLeastMerit), 0.0, kBestInTime);
}

Promise promise_of(const Job& job, const Estimate& estimate, std::uint64_t untried, const Habits& habits) {
  const double gain =
      estimate.urgency * static_cast<double>(std::clamp<std::uint64_t>(untried, 1, kMostUntried));
  const double cost = estimate.mean_s * std::max(1U, job.submission->asked.cpus);
  return {.merit = std::log(gain) - (kOfCost * std::log(cost)),
          .stay = Seconds{std::llround(estimate.typical_s)} + kMargin,
          .patience = std::max<Seconds>(
              kLeastPatience, std::chrono::duration_cast<Seconds>(kPatienceInStays * habits.usual_stay()))};
}

}  // namespace allot::core
