#include "core/core.h"

#include "base/overloaded.h"
#include "core/admit/well_formed.h"
#include "core/change/job_changes.h"
#include "core/change/node_changes.h"
#include "core/life/dependencies.h"
#include "core/life/faulty_nodes.h"
#include "core/life/records.h"
#include "core/life/runs.h"
#include "core/life/steps.h"
#include "core/life/waiting.h"
#include "model/limits.h"

namespace allot::core {
namespace {

tl::unexpected<Refusal> refuse(Rejection rejection) {
  return tl::make_unexpected(Refusal{{std::move(rejection)}});
}

Result<Admitted, Refusal> admit_from(const State& state, Instant now, UserId owner, JobRequest request) {
  if ((request.nice < 0 || request.priority) && !state.site.is_administrator(owner)) {
    return refuse({Cause::access_denied});
  }
  const std::size_t unfinished = state.jobs.size() - state.expiries.size();
  if (auto full = over_limit("jobs in the queue", unfinished + 1, limits::kQueuedJobs)) {
    full->outlook = Outlook::not_now;
    return refuse(std::move(*full));
  }
  return admit(state.site, state.nodes, owner, std::move(request), now);
}

std::optional<Rejection> throttle_of(const State& state, const Job& job) {
  const std::uint32_t throttle = job.array ? job.array->throttle : 0;
  if (throttle == 0 || state.family(job.submission->id)->running() < throttle) return std::nullopt;
  return Rejection{.cause = Cause::array_throttle, .outlook = Outlook::not_now, .allowed = throttle};
}

void ring_alarms(State& state) {
  while (const auto id = state.alarms.take_due(state.now)) {
    const JobPtr job = state.job(*id);
    if (job->state == JobState::pending) state.to_review.insert(*id);
    enforce_time_limit(state, *job);
  }
}

void start_jobs(State& state) {
  if (!state.planner.wants_pass()) return;
  state.planner.pass(state.now,
                     {.obstacle = [&](const Job& job) { return throttle_of(state, job); },
                      .start = [&](const JobPtr& job, const Opening& room) { start_run(state, job, room); }});
  state.effects.plan = state.planner.plan();
}

}  // namespace

Core::Core(Site site, JobId next_id) : state_(std::make_unique<State>(std::move(site))) {
  state_->next_id = next_id;
}

Core::~Core() = default;

Result<> Core::restore(Job job) {
  if (state_->job(job.id)) return {};
  if (!state_->nodes.can_hold(job)) {
    return fail("job " + std::to_string(number(job.id)) +
                " is running on a node that the cluster would lose; keep it until the job has ended");
  }
  if (job.state == JobState::pending) reconsider_dependency(*state_, job);
  core::restore(*state_, std::move(job));
  return {};
}

void Core::restore(Step step) {
  const StepKey key{step.run, step.id};
  state_->running_steps.emplace(key, std::move(step));
}

void Core::restore(const NodeStatus& status) {
  const auto index = state_->nodes.find(status.name);
  if (!index) return;
  state_->nodes[*index].status = status;
  if (status.resume_at) state_->resting_nodes.emplace(*status.resume_at, *index);
}

void Core::drop_excess_records() { drop_excess(*state_); }

Result<Accepted, Refusal> Core::submit(Instant now, const Identity& owner, JobRequest request) {
  state_->now = now;
  auto admitted = admit_from(*state_, now, owner.user, std::move(request));
  ALLOT_TRY(admitted);
  auto unknown = resolve(*state_, admitted->request.dependency);
  return Accepted{enqueue(*state_, owner, std::move(*admitted))->submission, std::move(unknown)};
}

std::vector<ChangeResult> Core::change(Instant now, UserId caller, const JobFilter& filter,
                                       const JobChange& change) {
  state_->now = now;
  return change_jobs(*state_, caller, filter, change);
}

std::optional<Rejection> Core::change(Instant now, UserId caller, const NodeChange& change) {
  state_->now = now;
  return change_nodes(*state_, caller, change);
}

Result<Step, Rejection> Core::create_step(Instant now, UserId caller, JobId job, const StepRequest& request,
                                          std::uint64_t token) {
  state_->now = now;
  return core::create_step(*state_, caller, job, request, token);
}

void Core::hear(Instant now, Report report) {
  State& state = *state_;
  state.now = now;
  const auto node = state.nodes.find(report.node);
  if (!node) return;
  std::visit(Overloaded{
                 [&](const report::Hello& hello) { node_said_hello(state, *node, hello); },
                 [&](const report::StepEnded& ended) { step_ended(state, report.node, ended); },
                 [&](report::RunEnded& ended) { run_ended(state, report.node, std::move(ended)); },
             },
             report.body);
}

Effects Core::advance(Instant now) {
  State& state = *state_;
  state.now = now;
  wake_nodes(state);
  ring_alarms(state);
  review_waiting_jobs(state);
  start_jobs(state);
  review_waiting_jobs(state);  // a start can meet an "after" dependency
  expire(state);
  return std::exchange(state.effects, {});
}

std::optional<Instant> Core::next_wake() const {
  if (state_->planner.wants_pass()) return state_->now;
  std::optional<Instant> wake = state_->alarms.next();
  const auto consider = [&](Instant time) { wake = std::min(wake.value_or(time), time); };
  if (!state_->resting_nodes.empty()) consider(state_->resting_nodes.begin()->first);
  // Expiry need not be punctual, and so an idle cluster wakes for it seldom.
  if (const auto expiry = state_->expiries.next()) consider(std::chrono::ceil<Seconds>(*expiry));
  return wake;
}

Result<Trial, Refusal> Core::try_out(Instant now, UserId owner, JobRequest request) const {
  const auto admitted = admit_from(*state_, now, owner, std::move(request));
  ALLOT_TRY(admitted);
  const Instant earliest = std::max(now, admitted->request.begin.value_or(now));
  const auto opening = opening_later(state_->site, state_->nodes, admitted->request, earliest);
  if (!opening) return refuse(opening.error());
  return Trial{state_->next_id, forecast_of(*opening, state_->nodes)};
}

const Site& Core::site() const { return state_->site; }
const NodePool& Core::nodes() const { return state_->nodes; }
Census Core::census() const { return {state_->pending_tasks, state_->running_jobs}; }
JobPtr Core::job(JobId id) const { return state_->job(id); }
bool Core::knows(JobId id) const { return state_->family(id) != nullptr || state_->job(id); }

JobPtr Core::final_record(JobId id) const {
  if (const Family* family = state_->family(id)) {
    return family->verdict() == Verdict::open ? nullptr : family->worst();
  }
  const JobPtr task = state_->job(id);
  return task && is_finished(*task) ? task : nullptr;
}

}  // namespace allot::core
