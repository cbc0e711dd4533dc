#include "core/core.h"

#include "core/admit/well_formed.h"
#include "core/change/job_changes.h"
#include "core/change/mounts.h"
#include "core/change/node_changes.h"
#include "core/change/site_changes.h"
#include "core/life/before/dependencies.h"
#include "core/life/before/waiting.h"
#include "core/life/records.h"
#include "core/life/running/charges.h"
#include "core/life/running/runs.h"
#include "core/life/running/steps.h"
#include "core/nodes/power.h"
#include "core/nodes/tending.h"
#include "core/policy/completion.h"
#include "model/limits.h"

namespace allot::core {
namespace {

tl::unexpected<Refusal> refuse(Rejection rejection) {
  return tl::make_unexpected(Refusal{{std::move(rejection)}});
}

Result<Admitted, Refusal> admit_from(const State& state, Instant now, const Identity& owner,
                                     JobRequest request) {
  if ((request.nice < 0 || request.priority) && !state.site().is_administrator(owner.user)) {
    return refuse({Cause::access_denied});
  }
  const std::size_t unfinished = state.jobs.size() - state.expiries.size();
  if (auto full = over_limit("jobs in the queue", unfinished + 1, limits::kQueuedJobs)) {
    full->outlook = Outlook::not_now;
    return refuse(std::move(*full));
  }
  return admit(state, {.owner = owner, .time = now, .request = std::move(request)}, now);
}

void ring_alarms(State& state) {
  while (const auto id = state.alarms.take_due(state.now)) {
    const JobPtr job = state.job(*id);
    if (job->state == JobState::pending) state.to_review.insert(*id);
    enforce_time_limit(state, *job);
  }
}

void start_jobs(State& state) {
  if (!state.planner.next_pass()) return;
  if (!state.planner.pass(state.now, hooks_of(state))) return;
  state.forecaster.note_change();
  state.effects.plan = state.planner.plan();
  note_needs(state, *state.effects.plan);
}

}  // namespace

Core::Core(SiteSource source, Calendar calendar, const std::vector<Node>& retired, JobId next_id) {
  const auto rules = std::make_shared<const Rules>(site_of(source, retired), std::move(calendar));
  state_ = std::make_unique<State>(std::make_shared<const SiteSource>(std::move(source)), rules);
  state_->next_id = next_id;
}

Core::~Core() = default;

void Core::restore(Job job) {
  if (state_->job(job.id)) return;
  if (job.state == JobState::pending) reconsider_dependency(*state_, job);
  core::restore(*state_, std::move(job));
}

void Core::restore(Step step) {
  const StepKey key{step.run, step.id};
  state_->running_steps.emplace(key, std::move(step));
}

void Core::restore(NodeStatus status) { core::restore(*state_, std::move(status)); }
void Core::restore(Person person) { state_->people.learn(std::move(person)); }

void Core::restore(const Consumption& consumption) {
  state_->consumptions.insert_or_assign({consumption.user, consumption.account}, consumption);
}

void Core::restore(ForecastRecord record) { state_->forecaster.record.restore(std::move(record)); }
void Core::remember(const Job& ended) { state_->habits.learn(ended); }
void Core::drop_excess_records() { drop_excess(*state_); }

void Core::start(Instant now) {
  state_->now = now;
  for (std::uint32_t node = 0; node < site().nodes.size(); ++node) start_afresh(*state_, NodeIndex{node});
  hand_out_errands(*state_);
  review_mounts(*state_);
}

Result<Accepted, Refusal> Core::submit(Instant now, const Identity& owner, JobRequest request) {
  state_->now = now;
  auto admitted = admit_from(*state_, now, owner, std::move(request));
  ALLOT_TRY(admitted);
  auto unknown = resolve(*state_, admitted->submission.request.dependency);
  return Accepted{enqueue(*state_, std::move(admitted->submission))->submission, std::move(unknown),
                  std::move(admitted->cpus_raised)};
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
  state_->now = now;
  if (const auto node = state_->nodes.find(report.node))
    return hear_node(*state_, *node, std::move(report.body));
  // A host that left the site while its agent was away still has the rules that it last knew.
  if (const auto* hello = std::get_if<report::Hello>(&report.body); hello != nullptr && hello->hardware)
    state_->effects.orders.push_back({std::move(report.node), {}, order::Brief{}});
}

void Core::hear(Instant now, const ErrandResult& result) {
  state_->now = now;
  errand_ended(*state_, result);
}

void Core::learn(Person person) {
  const UserId user = person.user;
  if (!state_->people.learn(std::move(person))) return;
  state_->effects.journal.people.insert_or_assign(user, state_->people[user]);
  state_->shares_changed = true;
  state_->planner.reconsider_terms();
}

std::optional<Rejection> Core::amend(Instant now, UserId caller, std::uint64_t revision,
                                     std::vector<Amendment> amendments, PolicyChange record) {
  state_->now = now;
  return amend_site(*state_, caller, revision, std::move(amendments), std::move(record));
}

std::optional<Rejection> Core::redeclare(Instant now, UserId caller, Site declared, Calendar calendar) {
  state_->now = now;
  return redeclare_site(*state_, caller, std::move(declared), std::move(calendar));
}

Effects Core::advance(Instant now) {
  State& state = *state_;
  state.now = now;
  pass_boundaries(state);
  tend_nodes(state);
  ring_alarms(state);
  review_waiting_jobs(state);
  rank_if_due(state);
  start_jobs(state);
  review_waiting_jobs(state);  // a start can meet an "after" dependency
  switch_nodes(state);
  expire(state);
  state.effects.experience = state.habits.take_news();
  return std::exchange(state.effects, {});
}

std::optional<Instant> Core::next_wake() const {
  std::optional<Instant> wake = state_->alarms.next();
  const auto consider = [&](Instant time) { wake = std::min(wake.value_or(time), time); };
  if (const auto pass = state_->planner.next_pass()) consider(std::max(*pass, state_->now));
  if (const auto tending = next_tending(*state_)) consider(*tending);
  if (state_->next_boundary) consider(*state_->next_boundary);
  if (const auto ranking = next_ranking(*state_)) consider(*ranking);
  // Expiry need not be punctual, and so an idle cluster wakes for it seldom.
  if (const auto expiry = state_->expiries.next()) consider(std::chrono::ceil<Seconds>(*expiry));
  return wake;
}

Result<Trial, Refusal> Core::try_out(Instant now, UserId owner, JobRequest request) const {
  auto admitted = admit_from(*state_, now, {owner}, std::move(request));
  ALLOT_TRY(admitted);
  Options options{*state_, admitted->submission, now};
  if (auto obstacle = options.drop_hopeless({now, state_->next_id})) return refuse(std::move(*obstacle));
  const Instant eligible = std::max(now, admitted->submission.request.begin.value_or(now));
  const auto opening = options.later(eligible);
  if (!opening) return refuse(opening.error());
  const Instant not_before = options.lack_of_licences() ? opening->window.start : eligible;
  const auto submission = std::make_shared<Submission>(std::move(admitted->submission));
  submission->id = state_->next_id;
  submission->request.array.reset();
  const auto job =
      std::make_shared<const Job>(Job{.id = submission->id, .submission = submission, .eligible = eligible});
  return Trial{submission, state_->forecaster.suppose(now, job, *opening, not_before),
               std::move(admitted->cpus_raised)};
}

Foresight Core::foresee(Instant now, const std::set<JobId>& only) {
  return state_->forecaster.foresee(now, only);
}
std::optional<Instant> Core::next_foresight() const { return state_->forecaster.next_due(state_->now); }

Census Core::census() const {
  Census census{state_->pending_tasks, state_->running_jobs, {}, state_->forecaster.record.accuracy()};
  for (const Licence& each : site().licences) {
    const Resource licence{Resource::Kind::licence, each.name};
    if (const auto used = state_->tallies.held({}, licence); used > 0)
      set_count(census.licences_used, licence, used);
  }
  return census;
}

const Site& Core::site() const { return state_->site(); }
std::shared_ptr<const Ranking> Core::ranking() const { return state_->planner.ranking(); }
const NodePool& Core::nodes() const { return state_->nodes; }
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
