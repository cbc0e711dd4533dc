#include "core/queue/examiner.h"

namespace allot::core {
namespace {

constexpr std::size_t kLooksForOptions = 64;

Rejection not_now(Cause cause) { return {cause, Outlook::not_now}; }

}  // namespace

// Predictions that keep failing could keep a job waiting for ever, so an overdue one is booked by limits too.
std::optional<Opening> Examiner::guarantee_for(const Entrant& entrant) const {
  const Job& job = *entrant.job;
  if (!entrant.group->is_overdue(job, now_)) return std::nullopt;
  ground_.nodes.count_looks(kLooksForOptions);
  const Options options{ground_, *job.submission, now_, job.eligible, {.others = Planned::at_worst}};
  auto opening = options.later(now_);
  return opening ? std::optional{std::move(*opening)} : std::nullopt;
}

Options Examiner::options_of(const Entrant& entrant, Millis lateness) const {
  ground_.nodes.count_looks(kLooksForOptions);
  const Promise* promise = entrant.group->promise();
  // A job that may shorten itself to fit a gap must really fit there.
  const bool by_limit = promise == nullptr || entrant.job->request().time_min;
  return {ground_,
          *entrant.job->submission,
          now_,
          entrant.job->eligible,
          {.expected = by_limit ? std::nullopt : std::optional{promise->stay}, .lateness = lateness}};
}

std::optional<Opening> Examiner::room_now(const Job& job, const Options& options) const {
  if (!ground_.nodes.any_cpu_free() || hooks_.startable_tasks(job) == 0) return std::nullopt;
  const bool in_order = ground_.site().policy == SchedulingPolicy::fcfs;
  for (const auto& search : options.searches()) {
    if (in_order && bookings_.depth(*search->terms().partition, Line::ordinary) > 0) continue;
    auto opening = search->now(now_);
    if (opening) return is_sooner_by_waiting(job, options, *opening) ? std::nullopt : std::move(opening);
  }
  return std::nullopt;
}

// Nodes are not woken for a job that others will be free for first. Only a job that gets a booking may count
// on that, or a whole queue would wait for one gap.
bool Examiner::is_sooner_by_waiting(const Job& job, const Options& options, const Opening& opening) const {
  if (!opening.boots_until || task_count(job) > 1 ||
      bookings_.is_full(*ground_.rules->partition(opening.partition), Line::ordinary))
    return false;
  const auto later = options.later(now_);
  const auto is_awake = [&](const Slot& slot) { return ground_.nodes[slot.node].is_awake(); };
  return later && later->window.start > now_ && later->window.start <= *opening.boots_until &&
         std::all_of(later->layout.begin(), later->layout.end(), is_awake);
}

Entry Examiner::make_wait(const Entrant& entrant, Options& options) {
  const Job& job = *entrant.job;
  if (hooks_.startable_tasks(job) == 0)
    return {entrant,
            {.cause = Cause::array_throttle, .outlook = Outlook::not_now, .allowed = job.array->throttle}};
  if (auto obstacle = options.drop_hopeless({job.eligible.value_or(now_), job.submission->id}))
    return {entrant, std::move(*obstacle)};
  Entry entry{entrant, not_now(Cause::resources)};
  const auto deferral = options.deferral();
  if (!deferral && may_preempt(*ground_.rules, job.request())) book_by_preemption(entry, options);
  if (!entry.bookings.empty()) return entry;

  const auto special = deferral ? deferral : options.lack_of_licences();
  entry.wait = special.value_or(not_now(Cause::priority));
  const auto is_full = [&](Line line) {
    const auto is_full_there = [&](const auto& search) {
      return bookings_.is_full(*search->terms().partition, line);
    };
    return std::all_of(options.searches().begin(), options.searches().end(), is_full_there);
  };
  Line line = deferral ? Line::deferred : Line::ordinary;
  if (is_full(line) && entrant.group->is_overdue(job, now_)) line = Line::overdue;
  if (is_full(line)) return entry;
  auto opening = options.later(now_);
  if (!opening) return {entrant, std::move(opening.error())};
  if (!special && is_next(options, *ground_.rules->partition(opening->partition)))
    entry.wait = not_now(Cause::resources);
  bookings_.book(entry, options, {std::move(*opening), line, guarantee_for(entrant)});
  return entry;
}

// Whether nothing but running jobs is in its way.
bool Examiner::is_next(const Options& options, const Partition& partition) const {
  if (bookings_.depth(partition, Line::ordinary) > 0) return false;
  return bookings_.depth(partition, Line::deferred) == 0 || !options.searches().front()->has_room_at(now_);
}

void Examiner::book_by_preemption(Entry& entry, const Options& options) {
  const Job& job = *entry.entrant.job;
  const auto is_full = [&](const auto& search) {
    return bookings_.is_full(*search->terms().partition, Line::preempting);
  };
  for (std::uint64_t tasks = hooks_.startable_tasks(job); tasks > 0; --tasks) {
    if (std::any_of(options.searches().begin(), options.searches().end(), is_full)) return;
    auto clearance = clear_way(ground_, hooks_.job, options, job, now_);
    if (!clearance) return;
    for (const Victim& victim : clearance->victims) hooks_.preempt(victim, job);
    // Others must not be let in on the strength of a prediction, only to be preempted in turn.
    auto guarantee =
        entry.entrant.group->promise() != nullptr ? std::optional{clearance->opening} : std::nullopt;
    bookings_.book(entry, options, {std::move(clearance->opening), Line::preempting, std::move(guarantee)});
  }
}

}  // namespace allot::core
