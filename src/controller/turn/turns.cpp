#include "controller/turn/turns.h"

#include <spdlog/spdlog.h>

#include "controller/declaration.h"
#include "controller/mail/postman.h"

namespace allot::controller {
namespace {

// A failed commit costs a reload of the queue, so callers cannot be allowed to cause one each.
constexpr Seconds kRetryPause{1};
// Killed processes are gone at once, unless they are stuck in the kernel.
constexpr Seconds kClosingPatience{30};

bool needs_commit(const Command& call) {
  if (const auto* shutdown = std::get_if<wire::call::Shutdown>(&call)) return shutdown->cancel_jobs;
  return true;
}

bool is_waiting(const Job& job) { return job.state == JobState::pending || job.configuring(); }

wire::Reply done_unless(std::optional<Rejection> rejection) {
  return rejection ? refusal(std::move(*rejection)) : wire::Done{};
}

const std::string* node_lost_in(const auto& input) {
  const auto* news = std::get_if<Report>(&input);
  return news != nullptr && std::holds_alternative<report::Silent>(news->body) ? &news->node : nullptr;
}

}  // namespace

Turns::Turns(DurableCore state, Outlets& outlets, Statistics& statistics)
    : state_(std::move(state)), outlets_(outlets), statistics_(statistics) {
  outlets_.publish(state_.first_view());
}

std::optional<Instant> Turns::next_turn() {
  if (trouble_) return trouble_->retry_at;
  if (waiters_.any_due()) return now_;
  auto wake = state_.core().next_wake();
  if (const auto due = state_.core().next_foresight()) wake = std::min(wake.value_or(*due), *due);
  if (const auto due = state_.next_pruning()) wake = std::min(wake.value_or(*due), *due);
  return closers_.empty() ? wake : std::min(wake.value_or(closing_deadline_), closing_deadline_);
}

void Turns::expect(const Input& input) {
  const std::string* node = node_lost_in(input);
  if (node == nullptr) return;
  const std::lock_guard lock{lost_links_mutex_};
  lost_links_.insert(*node);
}

void Turns::decide(Instant now, std::vector<Input> inputs) {
  now_ = now;
  // The second test is for a clock that was set back.
  if (trouble_ && (now_ >= trouble_->retry_at || now_ < trouble_->retry_at - kRetryPause)) trouble_.reset();
  if (!trouble_) waiters_.retry([&](OpenCall& call) { return !attempt(call); });
  for (Input& input : inputs) std::visit([&](auto& item) { take(std::move(item)); }, input);
  if (trouble_) return;
  if (auto committed = state_.commit(now_, statistics_)) {
    committed_ = std::move(*committed);
  } else {
    give_up_turn(committed.error());
  }
}

void Turns::act() {
  auto committed = std::exchange(committed_, std::nullopt);
  if (!committed) return;
  act_on(std::move(*committed));
  state_.prune(now_);
}

void Turns::act_on(Committed committed) {
  for (const JobPtr& job : committed.view.jobs) {
    waiters_.touch(job->id);
    waiters_.touch(job->submission->id);
  }
  for (const auto& [key, step] : committed.view.steps) waiters_.touch(key.run.job);
  outlets_.publish(std::move(committed.view));
  if (!committed.orders.empty()) send(std::move(committed.orders));
  for (core::Errand& errand : committed.errands) outlets_.run(std::move(errand));
  if (!committed.letters.empty()) outlets_.mail(std::move(committed.letters));
  for (auto& [call, reply] : std::exchange(answered_, {})) {
    auto* submitted = std::get_if<wire::Submitted>(&reply);
    const JobPtr job =
        submitted != nullptr && !submitted->forecast ? state_.core().job(submitted->job) : nullptr;
    if (job && job->run && !job->configuring() && job->request().kind != JobKind::batch)
      submitted->started = *job;
    call.caller.answer->finish(reply);
  }
  if (!closers_.empty()) finish_closing();
}

// A link may be lost, and the next made, during a commit. A launch must not go over that one, behind a Hello
// which says that the node lacks the run: the core may take that Hello as proof that the run is gone.
void Turns::send(std::vector<Order> orders) {
  const std::lock_guard lock{lost_links_mutex_};
  std::erase_if(orders, [&](const Order& order) {
    return std::holds_alternative<order::Launch>(order.body) && lost_links_.contains(order.node);
  });
  outlets_.send(std::move(orders));
}

void Turns::give_up_turn(const Error& error) {
  trouble_ = {"cannot save the cluster's state: " + error.message, now_ + kRetryPause};
  spdlog::error("{}", trouble_->message);
  for (Answered& answered : std::exchange(answered_, {})) take(std::move(answered.call));
  for (const Caller& closer : std::exchange(closers_, {}))
    closer.answer->finish(unavailable(trouble_->message));
}

void Turns::take(OpenCall call) {
  if (const auto* await = std::get_if<wire::call::AwaitJob>(&call.call); await != nullptr && trouble_) {
    const JobId job = await->job;
    waiters_.add(job, std::move(call));
    return waiters_.touch(job);
  }
  if (trouble_ && needs_commit(call.call)) return call.caller.answer->finish(unavailable(trouble_->message));
  if (const auto job = attempt(call)) waiters_.add(*job, std::move(call));
}

void Turns::take(News news) {
  if (const std::string* node = node_lost_in(news)) {
    const std::lock_guard lock{lost_links_mutex_};
    lost_links_.extract(*node);
  }
  state_.hear(now_, std::move(news));
}

std::optional<JobId> Turns::attempt(OpenCall& call) {
  Handled handled = std::visit([&](auto& body) { return handle(call.caller, body); }, call.call);
  if (const auto* job = std::get_if<JobId>(&handled)) return *job;
  if (auto* reply = std::get_if<wire::Reply>(&handled))
    answered_.push_back({std::move(call), std::move(*reply)});
  return std::nullopt;
}

// An srun or salloc that was killed in the queue would otherwise get nodes that nobody comes to use.
void Turns::take(const HangUp& hang_up) {
  const auto call = waiters_.remove(hang_up.answer.get());
  const auto* await = call ? std::get_if<wire::call::AwaitJob>(&call->call) : nullptr;
  const JobPtr job = await != nullptr ? state_.core().job(await->job) : nullptr;
  if (job && job->request().kind == JobKind::attended && is_waiting(*job) &&
      job->user() == call->caller.identity.user) {
    std::ignore = state_.core().change(now_, job->user(), {.jobs = {{job->id}}}, change::Cancel{});
  }
}

Turns::Handled Turns::handle(const Caller& caller, wire::call::Submit& call) {
  if (!closers_.empty()) return unavailable("the cluster is being shut down");
  const bool wants_mail = !call.request.labels.mail_types.empty();
  auto submitted = state_.submit(now_, caller.identity, std::move(call));
  if (submitted && wants_mail) submitted->gets_no_mail = sendmail_of(state_.core().site().mail).empty();
  return submitted ? wire::Reply{std::move(*submitted)} : wire::Reply{std::move(submitted.error())};
}

Turns::Handled Turns::handle(const Caller& caller, const wire::call::AwaitJob& call) {
  if (const auto recalled = state_.recall({call.job}); !recalled)
    return unavailable(recalled.error().message);
  const core::Core& core = state_.core();
  if (!core.knows(call.job)) return refusal({Cause::unknown_job});
  JobPtr reached = call.until == wire::call::AwaitJob::Until::started ? core.job(call.job) : nullptr;
  if (!reached || is_waiting(*reached)) reached = core.final_record(call.job);
  if (!reached) return call.job;
  return wire::JobReached{shown_to(caller.identity.user, core.site(), *reached)};
}

Turns::Handled Turns::handle(const Caller& caller, const wire::call::ChangeJobs& call) {
  const auto* update = std::get_if<change::Update>(&call.change);
  if (update != nullptr && update->dependency) {
    const auto recalled = state_.recall(jobs_named_in(*update->dependency));
    if (!recalled) return unavailable(recalled.error().message);
  }
  return wire::JobsChanged{state_.core().change(now_, caller.identity.user, call.filter, call.change)};
}

Turns::Handled Turns::handle(const Caller& caller, const wire::call::ChangeNodes& call) {
  return done_unless(state_.core().change(now_, caller.identity.user, call.change));
}

Turns::Handled Turns::handle(const Caller& caller, wire::call::Amend& call) {
  return done_unless(state_.core().amend(now_, caller.identity.user, call.revision,
                                         std::move(call.amendments), std::move(call.record)));
}

Turns::Handled Turns::handle(const Caller& caller, Redeclare& call) {
  Calendar calendar = calendar_of(call.site);
  return done_unless(
      state_.core().redeclare(now_, caller.identity.user, std::move(call.site), std::move(calendar)));
}

Turns::Handled Turns::handle(const Caller& caller, const wire::call::CreateStep& call) {
  core::Core& core = state_.core();
  auto step = core.create_step(now_, caller.identity.user, call.job, call.request, call.token);
  if (step)
    return wire::StepCreated{*core.job(call.job), std::move(*step), core.site().name, core.site().mpi,
                             call.caller_address};
  if (call.wait && step.error().cause == Cause::step_must_wait) return call.job;
  return refusal(std::move(step.error()));
}

Turns::Handled Turns::handle(const Caller& caller, const wire::call::Shutdown& call) {
  core::Core& core = state_.core();
  if (!core.site().is_administrator(caller.identity.user)) return refusal({Cause::access_denied});
  if (call.cancel_jobs) {
    std::ignore = core.change(now_, caller.identity.user, JobFilter{}, change::Cancel{.at_once = true});
    closers_.push_back(caller);
    closing_deadline_ = now_ + kClosingPatience;
  } else {
    caller.answer->finish(wire::Done{});
    outlets_.shut_down();
  }
  return std::monostate{};
}

void Turns::finish_closing() {
  const bool all_ended = state_.core().census().running_jobs == 0;
  if (!all_ended && now_ < closing_deadline_) return;
  for (const Caller& closer : std::exchange(closers_, {})) {
    closer.answer->finish(all_ended ? wire::Done{} : unavailable("some jobs have processes that do not die"));
  }
  if (all_ended) outlets_.shut_down();
}

}  // namespace allot::controller
