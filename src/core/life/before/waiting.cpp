#include "core/life/before/waiting.h"

#include <algorithm>

#include "core/life/before/dependencies.h"
#include "core/life/records.h"
#include "model/setback.h"

namespace allot::core {
namespace {

Submission::ArraySpan span_of(const IndexSet& tasks) {
  const bool evenly_spaced = tasks.runs().size() == 1 && tasks.size() > 1;
  return {static_cast<std::uint32_t>(tasks.size()), tasks.front(), tasks.back(),
          evenly_spaced ? tasks.runs().front().step : 1};
}

std::optional<Rejection> blocker(const Job& job, const Progress& progress, Instant now) {
  const auto not_now = [](Cause cause) { return Rejection{cause, Outlook::not_now}; };
  if (job.hold == Hold::user && job.wait && job.wait->subject == kHeldBySetback) return job.wait;
  if (job.hold != Hold::none)
    return not_now(job.hold == Hold::user ? Cause::held_by_user : Cause::held_by_admin);
  if (progress.hopeless) return Rejection{Cause::dependency_failed, Outlook::never};
  if (!progress.remaining.conditions.empty()) return not_now(Cause::dependency);
  if (job.request().begin > now) return not_now(Cause::begin_time);
  return std::nullopt;
}

std::optional<Instant> eligible_from(const Job& job, const std::optional<Rejection>& wait, Instant now) {
  if (!wait) return std::min(job.eligible.value_or(now), now);
  return job.request().begin > now ? job.request().begin : std::nullopt;
}

std::optional<Instant> next_look(const JobRequest& request, const Progress& progress, Instant now) {
  std::optional<Instant> next = progress.next_change;
  const auto consider = [&](Instant time) { next = std::min(next.value_or(time), time); };
  if (request.begin > now) consider(*request.begin);
  if (request.deadline) consider(latest_start(request) + Millis{1});
  return next;
}

// Saving a list costs its length. So a long one is saved only as it shrinks by an eighth, and until then
// shows some conditions that are met.
bool worth_saving(const Dependency& remaining, const Dependency& saved) {
  constexpr std::size_t kShortList = 64;
  const std::size_t size = saved.conditions.size();
  if (size > kShortList) return remaining.conditions.size() <= size - size / 8;
  return !std::equal(remaining.conditions.begin(), remaining.conditions.end(), saved.conditions.begin(),
                     saved.conditions.end(),
                     [](const Condition& x, const Condition& y) { return x.failed == y.failed; });
}

void review(State& state, const JobPtr& job) {
  if (!job || job->state != JobState::pending) return;
  if (misses_deadline(job->request(), state.now))
    return dismiss(state, *job, JobState::deadline, std::nullopt);

  Progress progress = progress_of(state, *job);
  const auto wait = blocker(*job, progress, state.now);
  const auto eligible = eligible_from(*job, wait, state.now);
  auto look = next_look(job->request(), progress, state.now);
  if (const auto end = wait ? std::nullopt : end_of_switch_wait(job->request(), *eligible)) {
    if (*end > state.now) look = std::min(look.value_or(*end), *end);
    if (*end <= state.now) state.planner.reconsider_all();
  }
  state.alarms.set(job->id, look);
  JobPtr current = job;
  if (wait != job->wait || eligible != job->eligible || worth_saving(progress.remaining, job->awaited)) {
    Job next = *job;
    next.wait = wait;
    next.eligible = eligible;
    next.awaited = std::move(progress.remaining);
    current = save(state, std::move(next));
  }
  if (progress.hopeless && job->request().cancel_on_failed_dependency) {
    dismiss(state, *current, JobState::cancelled, std::nullopt);
  }
}

void separate_decided(State& state, JobId group, const IndexSet& candidates) {
  const JobPtr job = state.job(group);
  if (!job || job->state != JobState::pending) return;
  for (const IndexSet& tasks : decided_tasks(state, *job, candidates)) {
    const JobPtr part = separate(state, state.job(group), tasks);
    state.to_review.insert(part->id);
  }
}

}  // namespace

JobPtr enqueue(State& state, Submission submission) {
  submission.id = take_id(state);
  Job job{.id = submission.id,
          .hold = submission.request.hold ? Hold::user : Hold::none,
          .awaited = submission.request.dependency,
          .wait = Rejection{Cause::dependency, Outlook::not_now}};  // until it has been reviewed
  if (auto array = std::exchange(submission.request.array, std::nullopt)) {
    submission.array_span = span_of(array->tasks);
    job.array = ArrayPart{std::move(array->tasks), array->throttle};
  }
  job.submission = std::make_shared<const Submission>(std::move(submission));
  // Most jobs are free to start, and their review then has nothing to save.
  if (job.awaited.conditions.empty() && !blocker(job, {}, state.now)) {
    job.wait.reset();
    job.eligible = state.now;
  }
  job.priority = state.planner.priority(job, state.now);
  reconsider_dependency(state, job);
  const UserId owner = job.user();
  return save(state, std::move(job), Event::Kind::submitted, owner);
}

void reconsider_dependency(State& state, const Job& job) {
  if (job.array && !job.awaited.conditions.empty()) state.to_separate.emplace_back(job.id, job.array->tasks);
  state.to_review.insert(job.id);
}

void review_waiting_jobs(State& state) {
  // A group is judged by its first task, so its tasks are always parted before it is reviewed.
  while (!state.to_separate.empty() || !state.to_review.empty()) {
    if (state.to_separate.empty()) {
      review(state, state.job(state.to_review.extract(state.to_review.begin()).value()));
      continue;
    }
    const auto [group, candidates] = std::move(state.to_separate.back());
    state.to_separate.pop_back();
    separate_decided(state, group, candidates);
  }
}

void dismiss(State& state, const Job& job, JobState final_state, std::optional<UserId> actor) {
  Job next = job;
  next.state = final_state;
  next.outcome = Outcome{.time = state.now, .stopped_by = actor};
  if (next.wait && next.wait->outlook == Outlook::not_now) next.wait.reset();
  state.alarms.set(job.id, std::nullopt);
  save(state, std::move(next), Event::Kind::ended, actor);
}

}  // namespace allot::core
