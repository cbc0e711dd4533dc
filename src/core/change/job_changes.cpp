#include "core/change/job_changes.h"

#include <csignal>

#include "core/admit/admission.h"
#include "core/admit/well_formed.h"
#include "core/change/mounts.h"
#include "core/change/site_changes.h"
#include "core/change/update.h"
#include "core/life/before/waiting.h"
#include "core/life/records.h"
#include "core/life/running/runs.h"

namespace allot::core {
namespace {

using Refused = std::optional<Rejection>;

Refused because(Cause cause) { return Rejection{cause}; }

// Applies each kind of change to one record, or to some tasks of it.
class Changer {
 public:
  Changer(State& state, UserId caller, JobPtr job, std::optional<IndexSet> tasks)
      : state_(state), caller_(caller), job_(std::move(job)), tasks_(std::move(tasks)) {}

  Refused operator()(const change::Cancel& cancel) {
    if (is_finished(*job_)) return because(Cause::already_finished);
    if (job_->state == JobState::pending) {
      dismiss(state_, target(), JobState::cancelled, caller_);
    } else if (!job_->outcome) {
      stop_run(state_, *job_, {.actor = caller_, .at_once = cancel.at_once});
    } else {
      cancel_completing(cancel.at_once);
    }
    return std::nullopt;
  }

  Refused operator()(const change::Signal& signal) {
    if (!is_signal(signal.signal) || signal.scope > SignalScope::one_step) return malformed("no such signal");
    if (signal.signal == SIGKILL && signal.scope != SignalScope::one_step)
      return (*this)(change::Cancel{true});
    if (job_->settled()) return because(Cause::already_finished);
    if (!job_->run || job_->configuring()) return because(Cause::not_running);
    if (signal.scope == SignalScope::one_step &&
        !state_.running_steps.contains({job_->run_id(), signal.step})) {
      return because(Cause::unknown_step);
    }
    send_to_nodes(state_, *job_, signal);
    return std::nullopt;
  }

  Refused operator()(const change::PutOnHold& hold) {
    if (is_over(job_->state)) return because(Cause::already_finished);
    // An owner cannot turn an administrator's hold into one of their own.
    if (job_->hold == Hold::admin && !administrator()) return std::nullopt;
    set_hold(hold.owner_may_release ? Hold::user : callers_hold(), Event::Kind::held);
    return std::nullopt;
  }

  Refused operator()(const change::Release& /*release*/) {
    if (is_over(job_->state)) return because(Cause::already_finished);
    if (job_->hold == Hold::admin && !administrator()) return because(Cause::access_denied);
    if (job_->hold != Hold::none) set_hold(Hold::none, Event::Kind::released);
    return std::nullopt;
  }

  Refused operator()(const change::Requeue& requeue) {
    if (job_->request().kind != JobKind::batch || !job_->request().requeue)
      return because(Cause::not_requeueable);
    if (job_->state == JobState::pending) return because(Cause::not_running);
    if (auto refused = administrator() ? Refused{} : why_not_requeue(state_, *job_, state_.now))
      return refused;
    const Hold hold = job_->hold == Hold::admin ? Hold::admin : requeue.hold ? Hold::user : job_->hold;
    if (job_->settled()) {
      const Job ended = target();
      requeue_settled(state_, with_present_mounts(state_.site(), ended).value_or(ended), hold, caller_);
    } else if (!job_->outcome) {
      stop_run(state_, *job_, {.state = JobState::requeued, .actor = caller_, .requeue = hold});
    } else {
      Job next = *job_;
      next.outcome->requeue = hold;
      save(state_, std::move(next));
    }
    return std::nullopt;
  }

  Refused operator()(const change::Suspend& /*suspend*/) {
    if (auto refused = unless_administrator_and_started()) return refused;
    if (job_->state == JobState::suspended) return because(Cause::job_suspended);
    Job next = *job_;
    next.state = JobState::suspended;
    next.run->suspended_at = state_.now;
    send_control(state_, *save(state_, std::move(next), Event::Kind::suspended, caller_));
    return std::nullopt;
  }

  Refused operator()(const change::Resume& /*resume*/) {
    if (auto refused = unless_administrator_and_started()) return refused;
    if (job_->state != JobState::suspended) return because(Cause::not_suspended);
    Job next = *job_;
    next.state = JobState::running;
    next.run->suspended_for += state_.now - *std::exchange(next.run->suspended_at, std::nullopt);
    send_control(state_, *save(state_, std::move(next), Event::Kind::resumed, caller_));
    return std::nullopt;
  }

  Refused operator()(const change::Update& update) {
    // Tried on the whole record first, so that a refusal leaves a group of tasks in one piece.
    auto updated = apply_update(state_, caller_, *job_, update);
    if (!updated) return updated.error();
    const Job& part = target();
    Job& next = updated->job;
    next.id = part.id;
    if (next.array) next.array = ArrayPart{part.array->tasks, next.array->throttle, part.array->grouped};
    if (updated->grant) record_change(state_, caller_, std::move(*updated->grant));
    const JobPtr saved = save(state_, std::move(next), Event::Kind::updated, caller_);
    if (saved->run) {
      send_control(state_, *saved);
    } else {
      reconsider_dependency(state_, *saved);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool administrator() const { return state_.site().is_administrator(caller_); }
  [[nodiscard]] Hold callers_hold() const {
    // On a personal cluster the owner is the administrator too, and should see what they would on Slurm.
    return caller_ == UserId::root || caller_ != job_->user() ? Hold::admin : Hold::user;
  }

  // The record of exactly the selected tasks.
  const Job& target() {
    if (tasks_) job_ = separate(state_, job_, job_->array->tasks.intersection(*tasks_));
    return *job_;
  }

  void set_hold(Hold hold, Event::Kind kind) {
    Job next = target();
    next.hold = hold;
    if (hold == Hold::none) next.failed_prologs = 0;
    state_.to_review.insert(next.id);
    save(state_, std::move(next), kind, caller_);
  }

  void cancel_completing(bool at_once) {
    // A time-out may yet turn out to be a node's failure, which must not bring the job back.
    if (job_->outcome->requeue || job_->state == JobState::timeout) {
      Job next = *job_;
      if (job_->outcome->requeue) next.state = JobState::cancelled;
      next.outcome->requeue.reset();
      next.outcome->stopped_by = caller_;
      job_ = save(state_, std::move(next), Event::Kind::stopped, caller_);
    }
    send_control(state_, *job_, at_once);
  }

  [[nodiscard]] Refused unless_administrator_and_started() const {
    if (!administrator()) return because(Cause::access_denied);
    if (is_over(job_->state)) return because(Cause::already_finished);
    return job_->run && !job_->configuring() ? Refused{} : because(Cause::not_running);
  }

  State& state_;
  UserId caller_;
  JobPtr job_;
  std::optional<IndexSet> tasks_;
};

Refused change_one(State& state, UserId caller, const JobPtr& job, const std::optional<IndexSet>& tasks,
                   const JobChange& change) {
  if (caller != job->user() && !state.site().is_administrator(caller)) return because(Cause::access_denied);
  if (tasks && job->array) {
    if (auto fault = fault_in(job->array->tasks.intersection(*tasks))) return fault;
    if (auto fault = fault_in(job->array->tasks.without(*tasks))) return fault;
  }
  return std::visit(Changer{state, caller, job, tasks}, change);
}

std::optional<ChangeResult> change_selected(State& state, UserId caller, const JobFilter& filter,
                                            const JobSelector& selector, const JobChange& change) {
  const auto records = select(state, selector);
  if (records.empty()) return ChangeResult{selector, because(Cause::unknown_job)};
  std::optional<ChangeResult> result;
  for (const JobPtr& job : records) {
    if (!passes(filter, *job)) continue;
    Refused refused = change_one(state, caller, job, selector.tasks, change);
    // That some tasks have finished is the least useful thing to say of an array.
    const bool says_more =
        result && result->rejection && (!refused || refused->cause != Cause::already_finished);
    if (!result || says_more) result = ChangeResult{selector, std::move(refused)};
  }
  return result;
}

JobSelector selector_of(const Job& job) {
  return job.array ? JobSelector{job.submission->id, job.array->tasks} : JobSelector{job.id};
}

}  // namespace

std::vector<ChangeResult> change_jobs(State& state, UserId caller, const JobFilter& filter,
                                      const JobChange& change) {
  std::vector<ChangeResult> results;
  for (const JobSelector& selector : filter.jobs) {
    if (auto result = change_selected(state, caller, filter, selector, change))
      results.push_back(std::move(*result));
  }
  if (!filter.jobs.empty()) return results;

  std::vector<JobPtr> passing;
  for (const JobPtr& job : state.jobs.all()) {
    if (!is_finished(*job) && passes(filter, *job)) passing.push_back(job);
  }
  for (const JobPtr& job : passing) {
    results.push_back({selector_of(*job), change_one(state, caller, job, std::nullopt, change)});
  }
  return results;
}

}  // namespace allot::core
