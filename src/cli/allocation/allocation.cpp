#include "cli/allocation/allocation.h"

#include <fmt/core.h>

#include <cerrno>

#include "cli/allocation/interruptible.h"
#include "cli/common/attach.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/submit/request.h"
#include "wire/session.h"
#include "words/slurm_words.h"

namespace allot::cli {
namespace {

using submit::Exit;
using submit::Options;

// The job is over by then, so a daemon that is away or slow is not worth waiting for.
constexpr Seconds kSettlePatience{5};

tl::unexpected<Exit> ends_with(int status) { return tl::make_unexpected(Exit{status}); }

bool is_salloc(const Options& options) { return options.program == submit::Program::salloc; }

void cancel_job(JobId job) {
  const auto answer = ask<wire::JobsChanged>(wire::call::ChangeJobs{{.jobs = {{job}}}, change::Cancel{}});
  if (!answer) print_failure(fmt::format("Unable to cancel job {}", number(job)), answer.error());
}

Result<wire::Submitted, Exit> submit_job(const Options& options) {
  auto request = submit::make_job_request(options);
  if (!request) return ends_with(submit::report(request.error()));
  const wire::call::Submit call{.token = fresh_token(), .request = *request};
  if (options.test_only) return ends_with(submit::try_out(call));
  auto submitted = ask<wire::Submitted>(call);
  if (!submitted) {
    print_failure(submit::failure_lead(options.program), submitted.error(), &*request);
    return ends_with(submit::error_status());
  }
  submit::warn_of_surprises(*submitted);
  return std::move(*submitted);
}

// --immediate with no value is one second, and means that the job may not wait at all.
bool may_wait(const Options& options) { return !options.immediate || *options.immediate > Seconds{1}; }

std::string_view why_not_now(const Options& options) {
  const JobRequest& job = options.job;
  if (job.hold || !job.dependency.conditions.empty()) return "Job dependency problem";
  return is_salloc(options) && may_wait(options) ? "Connection timed out" : "Requested nodes are busy";
}

// The site's rule that keeps the job waiting, if it is not merely that the nodes are busy.
std::optional<Rejection> rule_in_the_way(JobId job) {
  std::optional<Rejection> wait;
  std::ignore = read_queue({.filter = {.jobs = {{job}}}}, [&](wire::QueueRows& part) {
    if (!part.rows.empty()) wait = std::move(part.rows.front().job.wait);
  });
  if (!wait) return std::nullopt;
  switch (wait->cause) {
    case Cause::partition_down:
    case Cause::maintenance:
    case Cause::nodes_reserved:
    case Cause::reservation_not_open:
    case Cause::licences_busy:
    case Cause::policy_limit: return wait;
    default: return std::nullopt;
  }
}

void report_not_now(const Options& options, const std::optional<Rejection>& rule) {
  std::string_view message = why_not_now(options);
  if (rule && !may_wait(options)) {
    // Slurm counts a wait for these two as a dependency.
    const bool depends = rule->cause == Cause::reservation_not_open || rule->cause == Cause::licences_busy;
    message = slurm_message(depends ? Cause::dependency : rule->cause);
  }
  print_error(fmt::format("Unable to allocate resources: {}", message));
  if (rule) print_error(explain(*rule));
}

Exit withdraw(const Options& options, JobId job, Interruption cause) {
  const auto rule = cause.signal == 0 ? rule_in_the_way(job) : std::nullopt;
  cancel_job(job);
  if (cause.signal == 0) report_not_now(options, rule);
  if (is_salloc(options)) {
    inform(options, fmt::format("Job allocation {} has been revoked.", number(job)));
    if (cause.signal != 0) inform(options, "Job aborted due to signal");
  } else if (cause.signal != 0) {
    inform(options, fmt::format("Job allocation {} has been revoked", number(job)));
  }
  return {1};
}

Exit report_early_end(const Options& options, const Job& job) {
  if (is_salloc(options)) inform(options, fmt::format("Job allocation {} has been revoked.", number(job.id)));
  inform(options, job.state == JobState::cancelled
                      ? "Job has been cancelled"
                      : fmt::format("Job has ended as {}", long_name(slurm_state(job.state))));
  print_error(
      fmt::format("{}: {}", submit::failure_lead(options.program), slurm_message(Cause::already_finished)));
  return {1};
}

// A command that cannot get a thread ends here, and its job must not take nodes that nobody comes to use.
Pending<Answer<wire::JobReached>> ask_for_start(JobId job) {
  try {
    return Pending<Answer<wire::JobReached>>{[job] {
      return ask<wire::JobReached>(wire::call::AwaitJob{job, wire::call::AwaitJob::Until::started});
    }};
  } catch (const std::system_error&) {
    cancel_job(job);
    throw;
  }
}

Result<Job, Exit> await_start(const Options& options, JobId job, SignalQueue& signals) {
  if (!may_wait(options)) return tl::make_unexpected(withdraw(options, job, {}));
  const auto rule = options.quiet ? std::nullopt : rule_in_the_way(job);
  if (rule && rule->cause == Cause::partition_down) inform(options, slurm_message(rule->cause));
  if (options.job.hold) inform(options, "Job is in held state, pending scheduler release");
  if (is_salloc(options)) inform(options, fmt::format("Pending job allocation {}", number(job)));
  inform(options, fmt::format("job {} queued and waiting for resources", number(job)));
  if (rule) print_warning("the job waits: " + explain(*rule));

  auto start = ask_for_start(job);
  auto outcome = start.await(signals, options.immediate);
  if (!outcome) return tl::make_unexpected(withdraw(options, job, outcome.error()));
  Answer<wire::JobReached>& reached = *outcome;
  if (!reached) {
    print_failure(submit::failure_lead(options.program), reached.error());
    return ends_with(1);
  }
  if (is_over(reached->job.state)) return tl::make_unexpected(report_early_end(options, reached->job));
  inform(options, fmt::format("job {} has been allocated resources", number(job)));
  return std::move(reached->job);
}

Result<wire::Connection> hold_on(const Job& job) {
  auto hold = attach(job.run_id(), job.run->placement.front().node);
  ALLOT_TRY(hold);
  ALLOT_TRY(hold->send(wire::session::ToSupervisor{wire::session::Hold{}}));
  return hold;
}

void await_settlement(JobId job) {
  auto connection = connect_to_cluster();
  if (connection && connection->send(wire::Request{.call = wire::call::AwaitJob{job}})) {
    std::ignore = connection->receive<wire::Reply>(kSettlePatience);
  }
}

}  // namespace

Result<Allocation, Exit> Allocation::obtain(const Options& options, SignalQueue& signals) {
  auto submitted = submit_job(options);
  ALLOT_TRY(submitted);
  auto job =
      submitted->started ? std::move(*submitted->started) : await_start(options, submitted->job, signals);
  ALLOT_TRY(job);
  return Allocation{std::move(*job), std::move(submitted->cluster)};
}

bool Allocation::take_hold(const Options& options) {
  if (job_.request().kind == JobKind::detached) return true;
  auto hold = hold_on(job_);
  if (!hold) {
    print_error(fmt::format("{}: {}", submit::failure_lead(options.program), hold.error().message));
    cancel();
    return false;
  }
  hold_ = std::move(*hold);
  return true;
}

std::optional<StopReason> Allocation::take_revocation() {
  if (!hold_) return std::nullopt;
  const auto message = hold_->receive<wire::session::FromSupervisor>(Millis{0});
  if (!message && message.error().system_code == ETIMEDOUT) return std::nullopt;
  hold_.reset();
  const auto* revoked = message ? std::get_if<wire::session::Revoked>(&*message) : nullptr;
  return revoked != nullptr ? revoked->reason : StopReason::node_failure;
}

void Allocation::release(ExitStatus exit, SignalQueue& signals) {
  if (!hold_) return;
  auto hold = std::make_shared<wire::Connection>(std::move(*hold_));
  hold_.reset();
  if (!hold->send(wire::session::ToSupervisor{wire::session::Finish{exit}})) return;
  Errand ending{[hold, job = job_.id] {
    while (hold->receive<wire::session::FromSupervisor>(std::nullopt)) {
    }
    await_settlement(job);
  }};
  std::ignore = ending.await(signals, std::nullopt);
}

void Allocation::cancel() {
  cancel_job(job_.id);
  hold_.reset();
}

void inform(const Options& options, std::string_view message) {
  if (!options.quiet) print_note(message);
}

}  // namespace allot::cli
