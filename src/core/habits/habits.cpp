#include "core/habits/habits.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/plan/free/node_pool.h"

namespace allot::core {
namespace {

// Weights. The newest run has 1 before any of these.
constexpr double kEachOlder = 0.7;
constexpr double kSameLimit = 8;
constexpr double kSameWidth = 5;
constexpr double kSameBatch = 4;  // added to 1, and halved for a job submitted kBatchSpan apart
constexpr Minutes kBatchSpan{10};
constexpr double kOwnLimit = 0.5;
// A run that far outlasts its estimate shows that the short ones before it were trials, or were run for show.
constexpr double kFarLonger = 50;
constexpr double kBelied = 0.02;
// Any job may fail as it starts.
constexpr double kCrash = 0.1;
constexpr double kCrashSeconds = 20;

constexpr std::chrono::days kHalfLifeOfWork{30};

// Slowdown is counted as if no job were shorter.
constexpr double kShortestSeconds = 10;

double limit_of(const Job& job) { return in_seconds(job.time_limit().value_or(kPlanningHorizon)); }

}  // namespace

void Habits::learn(const Job& ended) {
  const bool was_cut_short = ended.state == JobState::node_fail || ended.state == JobState::preempted ||
                             ended.state == JobState::requeued;
  if (!ended.run || was_cut_short) return;
  add(ended, in_seconds(ended.elapsed(ended.outcome->time)));
  count_work(habits_[ended.user()].runs.front(), ended.outcome->time);
}

// Until it ends, it is taken to last halfway to its limit, by ratio.
void Habits::note_overrun(const Job& running, Instant now) {
  add(running, std::sqrt(in_seconds(running.elapsed(now)) * limit_of(running)));
}

void Habits::add(const Job& job, double lasted_s) {
  Habit& habit = habits_[job.user()];
  auto& runs = habit.runs;
  auto outdated =
      std::find_if(runs.begin(), runs.end(), [&](const PastRun& each) { return each.job == job.id; });
  if (outdated == runs.end() && runs.size() == kRunsKept) --outdated;
  if (outdated != runs.end()) runs.erase(outdated);
  lasted_s = std::max(1.0, lasted_s);
  if (lasted_s > kFarLonger * expect(job).typical_s) {
    for (PastRun& run : runs) run.credit *= lasted_s > kFarLonger * run.lasted_s ? kBelied : 1;
  }
  runs.insert(runs.begin(), {job.id, std::max(1U, job.submission->asked.cpus), job.submission->time,
                             limit_of(job), lasted_s, std::log(lasted_s)});
  ++habit.revision;
  changed_.insert(job.user());
}

std::optional<Experience> Habits::take_news() {
  if (changed_.empty()) return std::nullopt;
  Experience news{.usual_stay = usual_stay()};
  for (const UserId user : std::exchange(changed_, {})) news.users.push_back({user, habits_[user].runs});
  return news;
}

void Habits::restore(const Experience& experience) {
  for (const auto& [user, runs] : experience.users) habits_[user] = {runs, 1};
  work_ = experience.usual_stay > Seconds{0} ? 1 : 0;
  work_times_log_ = std::log(std::max(1.0, in_seconds(experience.usual_stay)));
}

// Runs that are read back from the store come in no order.
void Habits::count_work(const PastRun& run, Instant ended) {
  const auto decay = [](Millis age) {
    return std::exp2(-in_seconds(std::max(age, Millis{0})) / in_seconds(kHalfLifeOfWork));
  };
  const double kept = decay(ended - latest_end_);
  const double work = decay(latest_end_ - ended) * run.cpus * run.lasted_s;
  work_ = (kept * work_) + work;
  work_times_log_ = (kept * work_times_log_) + (work * run.log_lasted);
  latest_end_ = std::max(latest_end_, ended);
}

Estimate Habits::expect(const Job& job, Seconds so_far) const {
  const double limit_s = limit_of(job);
  const double log_limit = std::log(limit_s);
  const double cpus = std::max(1U, job.submission->asked.cpus);
  double weights = 0;
  Estimate sums;
  const auto weigh = [&](double weight, double lasted_s, double log_lasted) {
    weights += weight;
    sums.typical_s += weight * log_lasted;
    sums.mean_s += weight * lasted_s;
    sums.urgency += weight / std::max(lasted_s, kShortestSeconds);
  };
  weigh(kOwnLimit, limit_s, log_limit);
  static const std::vector<PastRun> none;
  const auto habit = habits_.find(job.user());
  double recency = 1;
  for (const PastRun& run : habit == habits_.end() ? none : habit->second.runs) {
    double weight = run.credit * std::exchange(recency, recency * kEachOlder);
    if (run.lasted_s <= in_seconds(so_far) || run.job == job.id) continue;
    if (run.limit_s == limit_s) weight *= kSameLimit;
    // Narrow jobs start easily. If they counted in full, a few of them would buy a wide one its place.
    weight *= run.cpus == cpus ? kSameWidth : std::min(1.0, run.cpus / cpus * run.cpus / cpus);
    const double apart = in_seconds(std::chrono::abs(job.submission->time - run.submitted));
    weight *= 1 + kSameBatch / (1 + apart / in_seconds(kBatchSpan));
    weigh(weight, std::min(run.lasted_s, limit_s), std::min(run.log_lasted, log_limit));
  }
  return {.typical_s = std::min(limit_s, std::exp(sums.typical_s / weights)),
          .mean_s = sums.mean_s / weights,
          .urgency = (sums.urgency + kCrash / kCrashSeconds) / (weights + kCrash)};
}

std::uint64_t Habits::revision(UserId user) const {
  const auto habit = habits_.find(user);
  return habit == habits_.end() ? 0 : habit->second.revision;
}

Seconds Habits::usual_stay() const {
  return Seconds{work_ < 1 ? 0 : std::llround(std::exp(work_times_log_ / work_))};
}

}  // namespace allot::core
