#include "core/forecast/forecaster.h"

#include "core/forecast/rehearsal.h"

namespace allot::core {
namespace {

// Forecasts may take about a fiftieth of the time. See planner.cpp for looks.
constexpr std::uint64_t kLooksWithoutRest = 1000;
constexpr std::uint64_t kLooksPerMillisecondOfRest = 800;
constexpr std::size_t kLooksToList = 16;
// As jobs run on, they are expected to end later.
constexpr Minutes kShelfLife{1};

}  // namespace

Instant Forecaster::likely_start(Instant rehearsed, Rank rank, bool is_informed) const {
  const auto& entries = planner_.bookings().entries();
  const auto entry = entries.find(rank);
  if (entry == entries.end() || entry->second.bookings.empty()) return rehearsed;
  const Booking& booking = entry->second.bookings.front();
  const Instant booked = booking.opening.window.start;
  if (!is_informed || booking.line == Line::preempting) return booked;
  // A booking that goes by limits is the latest that the job can start.
  return planner_.ranking()->predicts() ? rehearsed : std::min(rehearsed, booked);
}

Foresight Forecaster::foresee(Instant now, const std::set<JobId>& only) {
  const std::uint64_t before = ground_.nodes.looks();
  Foresight foresight;
  const auto note = [&](const Job& job, Instant likely) {
    likely = std::max(likely, now);
    const Window range = record.range(now, likely);
    if (!foresight.starts.try_emplace(job.id, likely, range).second) return;
    ground_.nodes.count_looks(kLooksToList);
    if (job.eligible >= rest_.start) record.note_forecast(job, now, {.start = likely, .range = range});
  };
  const auto is_wanted = [&](const Job& job) { return only.empty() || only.contains(job.id); };
  if (!planner_.queue().leaders().empty()) {
    Rehearsal rehearsal{ground_, planner_, running, now};
    rehearsal.play([&](const JobPtr& job, Rank rank, Instant start) {
      if (is_wanted(*job)) note(*job, likely_start(start, rank, rehearsal.is_informed()));
      return only.empty() || foresight.starts.size() < only.size();
    });
  }
  for (const auto& [rank, entry] : planner_.bookings().entries()) {
    if (!entry.bookings.empty() && is_wanted(*entry.entrant.job))
      note(*entry.entrant.job, entry.bookings.front().opening.window.start);
  }
  if (only.empty()) foresight.promises = planner_.queue().promises();
  const std::uint64_t looks = ground_.nodes.looks() - before;
  rest_ = {now, now + Millis{looks > kLooksWithoutRest ? looks / kLooksPerMillisecondOfRest : 0}};
  is_outdated_ = false;
  return foresight;
}

Forecast Forecaster::suppose(Instant now, const JobPtr& job, const Opening& opening,
                             Instant not_before) const {
  Forecast forecast = forecast_of(opening, ground_.nodes);
  if (forecast.start > not_before) {
    Rehearsal rehearsal{ground_, planner_, running, now};
    rehearsal.suppose(job, not_before);
    bool has_started = false;
    rehearsal.play(
        [&](const JobPtr& each, Rank /*rank*/, Instant /*start*/) { return !(has_started = each == job); });
    // Jobs with no booking may be ahead, and the opening takes no heed of those.
    forecast.start = has_started && rehearsal.is_informed() ? rehearsal.reached()
                                                            : std::max(forecast.start, rehearsal.reached());
  }
  if (forecast.start > now) forecast.range = record.range(not_before, std::max(not_before, forecast.start));
  return forecast;
}

std::optional<Instant> Forecaster::next_due(Instant now) const {
  if (now < rest_.start) return now;  // the clock was set back
  if (is_outdated_) return rest_.end;
  if (planner_.queue().leaders().empty()) return std::nullopt;
  return std::max(rest_.end, rest_.start + kShelfLife);
}

}  // namespace allot::core
