#include "core/forecast/track_record.h"

#include <algorithm>
#include <cmath>

namespace allot::core {
namespace {

constexpr std::size_t kTrialsKept = 1000;
constexpr std::size_t kTrialsToGoBy = 30;
constexpr std::size_t kStocktakingsPerRecord = 16;
constexpr Minutes kPauseForEachUser{1};
// Added to both waits, so that two short ones do not make a large ratio.
constexpr Minutes kCushion{5};
constexpr double kBelowRange = 0.1;

template <class Value>
Value quantile(std::vector<Value>& values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace

void TrackRecord::restore(ForecastRecord record) {
  record_ = std::move(record);
  take_stock();
}

Window TrackRecord::range(Instant now, Instant likely) const {
  const auto at = [&](double ratio) {
    const double cushioned_s = in_seconds(likely - now + kCushion);
    return now + Seconds{std::llround(ratio * cushioned_s)} - kCushion;
  };
  return {std::clamp(at(low_ratio_), now, likely), std::max(at(high_ratio_), likely)};
}

void TrackRecord::note_forecast(const Job& job, Instant now, const Forecast& forecast) {
  const auto [last, is_first] = last_taken_.try_emplace(job.user(), now);
  if (!is_first && std::chrono::abs(now - last->second) < kPauseForEachUser) return;
  if (open_.try_emplace(job.id, now, forecast.start, *forecast.range).second) last->second = now;
}

std::optional<ForecastRecord> TrackRecord::note_start(JobId job, Instant now) {
  const auto open = open_.extract(job);
  if (!open || now < open.mapped().made) return std::nullopt;
  const auto& [made, likely, range] = open.mapped();
  record_.latest.push_back({std::chrono::round<Seconds>(likely - made),
                            std::chrono::round<Seconds>(now - made), range.start <= now && now <= range.end});
  if (++new_trials_ <= record_.latest.size() / kStocktakingsPerRecord) return std::nullopt;
  take_stock();
  return record_;
}

void TrackRecord::take_stock() {
  auto& trials = record_.latest;
  new_trials_ = 0;
  if (trials.empty()) return;
  if (trials.size() > kTrialsKept) trials.erase(trials.begin(), trials.end() - kTrialsKept);
  std::vector<Seconds> errors;
  std::vector<double> ratios;
  accuracy_ = {.trials = static_cast<std::uint32_t>(trials.size())};
  for (const ForecastRecord::Trial& trial : trials) {
    errors.push_back(std::chrono::abs(trial.waited - trial.foreseen));
    ratios.push_back(std::chrono::duration<double>{trial.waited + kCushion} / (trial.foreseen + kCushion));
    if (trial.within_range) ++accuracy_.within_range;
  }
  accuracy_.median_error = quantile(errors, 0.5);
  if (trials.size() < kTrialsToGoBy) return;
  low_ratio_ = quantile(ratios, kBelowRange);
  high_ratio_ = quantile(ratios, 1 - kBelowRange);
}

}  // namespace allot::core
