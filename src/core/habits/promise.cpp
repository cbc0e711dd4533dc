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
// A job is planned for less than it typically takes. If it outlives that, the plan is soon mended; room that
// was kept for it in vain is lost.
constexpr double kPartPlanned = 0.7;
constexpr Seconds kMargin{400};

// Patience follows the site's own jobs, so that the policy works alike whether they take minutes or weeks.
// In a backlog everybody waits long. If all were overdue then, jobs would merely go in order.
constexpr double kPatienceInStays = 5;
constexpr double kPatienceInBacklogs = 1.5;
constexpr int kMostStretch = 2;
constexpr std::chrono::hours kLeastPatience{1};
constexpr std::chrono::days kMostUsualPatience{7};

// Most merits lie within twice the spread of the middle one, and so use most of the factor's range.
constexpr double kMiddleMerit = -5;
constexpr double kSpread = 3;
constexpr double kBestInTime = 0.99;

}  // namespace

double Promise::standing(Millis waited) const {
  if (waited >= patience) return 1;
  const std::chrono::duration<double> wait = std::max(waited, Millis{0});
  const double grown =
      merit + (kOfWait * std::log(wait.count() + kHeadStartSeconds)) + (kImpatience * (wait / patience));
  return kBestInTime / (1 + std::exp((kMiddleMerit - grown) / kSpread));
}

Seconds patience_of(const Habits& habits, Seconds backlog) {
  using std::chrono::round;
  const Seconds usual = std::clamp<Seconds>(round<Seconds>(kPatienceInStays * habits.usual_stay()),
                                            kLeastPatience, kMostUsualPatience);
  return std::clamp(round<Seconds>(kPatienceInBacklogs * backlog), usual, kMostStretch * usual);
}

Promise promise_of(const Job& job, const Estimate& estimate, Seconds patience) {
  const double cost = estimate.mean_s * std::max(1U, job.submission->asked.cpus);
  return {.merit = std::log(estimate.urgency) - (kOfCost * std::log(cost)),
          .cpu_seconds = cost,
          .stay = Seconds{std::llround(kPartPlanned * estimate.typical_s)} + kMargin,
          .patience = patience};
}

Promise Promise::as_trial_for(std::uint64_t jobs) const {
  Promise trial = *this;
  trial.merit += std::log(static_cast<double>(std::min(jobs, kMostUntried)));
  return trial;
}

}  // namespace allot::core
