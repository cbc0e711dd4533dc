#include "sim/measures.h"

#include <algorithm>
#include <cmath>

namespace allot::sim {
namespace {

constexpr double kShortestRunSeconds = 10;
constexpr std::uint64_t kSizeClassRatio = 4;

double percentile(std::vector<double>& values, std::size_t percent) {
  if (values.empty()) return 0;
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(((percent * values.size()) + 99) / 100) - 1;
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

class WaitsSum {
 public:
  void add(const Fate& fate) {
    const double wait = in_seconds(fate.wait());
    const double run = in_seconds(fate.job->run);
    waits_.push_back(wait);
    wait_ += wait;
    slowdown_ += std::max(1.0, (wait + run) / std::max(run, kShortestRunSeconds));
  }

  [[nodiscard]] Waits figures() {
    const auto jobs = static_cast<double>(std::max<std::size_t>(1, waits_.size()));
    return {waits_.size(), slowdown_ / jobs, wait_ / jobs, percentile(waits_, 99), percentile(waits_, 100)};
  }

 private:
  std::vector<double> waits_;
  double wait_ = 0;
  double slowdown_ = 0;
};

SizeClass class_of(std::uint32_t cpus) {
  SizeClass size;
  while (cpus > size.most) size = {size.most + 1, size.most * kSizeClassRatio};
  return size;
}

double utilisation(const std::vector<Fate>& fates, std::uint64_t processors) {
  double work = 0;
  Instant last_end = fates.front().end;
  for (const Fate& fate : fates) {
    work += in_seconds(fate.end - fate.start) * fate.job->cpus;
    last_end = std::max(last_end, fate.end);
  }
  return work / (static_cast<double>(processors) *
                 std::max(1.0, in_seconds(last_end - fates.front().job->submitted)));
}

void measure_forecasts(const std::vector<Fate>& fates, Measures& measures) {
  std::vector<std::pair<double, double>> errors;  // each with its weight
  std::vector<double> waits;
  double weights = 0;
  double outside = 0;
  for (const Fate& fate : fates) {
    if (fate.wait() == Millis{0}) continue;
    waits.push_back(in_seconds(fate.wait()));
    if (fate.forecast_weight == 0) continue;
    errors.emplace_back(in_seconds(std::chrono::abs(fate.forecast - fate.start)), fate.forecast_weight);
    weights += fate.forecast_weight;
    if (fate.start < fate.range.start || fate.range.end < fate.start) outside += fate.forecast_weight;
  }
  measures.waited = waits.size();
  measures.forecasts = errors.size();
  measures.starts_now_error_s = percentile(waits, 50);
  measures.within_range = 1 - (outside / std::max(1.0, weights));
  std::sort(errors.begin(), errors.end());
  double below = 0;
  for (const auto& [error, weight] : errors) {
    if (below >= weights / 2) break;
    measures.forecast_error_s = error;
    below += weight;
  }
}

}  // namespace

Measures measure(const Trace& trace, const Replay& replay, std::uint64_t processors) {
  if (replay.fates.empty()) return {};
  WaitsSum overall;
  std::map<Name, WaitsSum> by_account;
  std::map<SizeClass, WaitsSum> by_size;
  for (const Fate& fate : replay.fates) {
    overall.add(fate);
    by_account[fate.job->account].add(fate);
    by_size[class_of(fate.job->cpus)].add(fate);
  }
  Measures measures{.overall = overall.figures(), .utilisation = utilisation(replay.fates, processors)};
  for (auto& [account, sum] : by_account) measures.by_account[trace.names[account]] = sum.figures();
  for (auto& [size, sum] : by_size) measures.by_size[size] = sum.figures();
  measure_forecasts(replay.fates, measures);
  return measures;
}

Course course_of(const Replay& replay, std::uint64_t processors, Window window, std::size_t periods) {
  const Millis length = (window.end - window.start) / static_cast<Millis::rep>(periods);
  const auto period_of = [&](Instant time) {
    return static_cast<std::size_t>((time - window.start) / length);
  };
  std::vector<WaitsSum> waits(periods);
  std::vector<double> work(periods);
  for (const Fate& fate : replay.fates) {
    waits[std::min(periods - 1, period_of(fate.job->submitted))].add(fate);
    for (std::size_t period = period_of(fate.start); period < std::min(periods, period_of(fate.end) + 1);
         ++period) {
      const Instant begin = window.start + (length * static_cast<Millis::rep>(period));
      work[period] +=
          in_seconds(std::min(fate.end, begin + length) - std::max(fate.start, begin)) * fate.job->cpus;
    }
  }
  Course course;
  for (std::size_t period = 0; period < periods; ++period) {
    const Waits figures = waits[period].figures();
    course.mean_wait_s.push_back(figures.jobs > 0 ? std::optional{figures.mean_s} : std::nullopt);
    course.use.emplace_back(work[period] / (static_cast<double>(processors) * in_seconds(length)));
  }
  return course;
}

}  // namespace allot::sim
