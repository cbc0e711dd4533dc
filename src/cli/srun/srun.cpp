// srun: runs a step, in the job that it is given or in one of its own.
#include <fmt/core.h>

#include "cli/allocation/allocation.h"
#include "cli/commands.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/srun/hooks.h"
#include "cli/srun/plan/step_request.h"
#include "cli/srun/preparation.h"

namespace allot::cli {
namespace srun {
namespace {

using submit::Options;

constexpr StepOutcome kNotStarted{.exit = {.code = 1}};
constexpr int kOutOfMemoryStatus = 253;
// The step before this one may have ended a moment ago, with the news still on its way to the controller.
constexpr Seconds kQuietWait{1};

std::optional<Job> no_such_job(JobId id, std::string_view why) {
  print_error(why);
  print_note(fmt::format("Check SLURM_JOB_ID environment variable. Expired or invalid job {}", number(id)));
  return std::nullopt;
}

std::optional<Job> find_running_job(JobId id) {
  std::optional<Job> job;
  const auto answer = read_queue({.filter = {.jobs = {{id}}}}, [&](wire::QueueRows& part) {
    for (wire::QueueRow& row : part.rows) {
      if (row.job.id == id) job = std::move(row.job);
    }
  });
  const std::string lead = fmt::format("Unable to confirm allocation for job {}", number(id));
  if (!answer) {
    print_failure(lead, answer.error());
    return std::nullopt;
  }
  if (!job) return no_such_job(id, fmt::format("{}: {}", lead, slurm_message(Cause::unknown_job)));
  if (is_over(job->state)) return no_such_job(id, fmt::format("Slurm job {} has expired", number(id)));
  if (job->state == JobState::pending) return no_such_job(id, lead + ": Job is pending execution");
  return job;
}

using Creation = Pending<Answer<wire::StepCreated>>;

Creation ask_for_step(JobId job, StepRequest request) {
  return Creation{[call = wire::call::CreateStep{fresh_token(), job, std::move(request), true}] {
    return ask<wire::StepCreated>(call);
  }};
}

// Waits for the step's turn.
std::optional<wire::StepCreated> await_step(const Options& options, JobId job, Creation& creation,
                                            SignalQueue& signals) {
  const std::string lead = fmt::format("Unable to create step for job {}", number(job));
  const std::string_view busy = slurm_message(Cause::step_must_wait);
  auto outcome = creation.await(signals, options.immediate.value_or(kQuietWait));
  if (!outcome && outcome.error().signal == 0 && !options.immediate) {
    inform(options,
           fmt::format("Job {} step creation temporarily disabled, retrying ({})", number(job), busy));
    outcome = creation.await(signals);
    if (outcome && *outcome) inform(options, fmt::format("Step created for job {}", number(job)));
  }
  if (outcome && *outcome) return std::move(**outcome);
  if (outcome) {
    print_failure(lead, outcome->error());
  } else if (const int signal = outcome.error().signal; signal != 0) {
    inform(options, fmt::format("Cancelled pending job step with signal {}", signal));
    print_error(fmt::format("{}: {}", lead, slurm_message(Cause::already_finished)));
  } else {
    print_error(fmt::format("{}: {}", lead, busy));
  }
  return std::nullopt;
}

StepOutcome await_and_run(const Work& work, JobId job, Creation& creation, SignalQueue& signals) {
  auto created = await_step(work.options, job, creation, signals);
  if (!created) return kNotStarted;
  // An array's own id would select all its tasks.
  JobSelector target{job};
  if (created->job.array) target = {created->job.submission->id, created->job.array->tasks};
  const change::Signal kill{SIGKILL, SignalScope::one_step, created->step.id};
  const auto outcome = run_step(work, std::move(*created), signals);
  if (outcome) return *outcome;
  submit::report(outcome.error());
  // Frees the step's CPUs now. If this fails, the nodes do so when they tire of waiting for its tasks.
  std::ignore = exchange(wire::call::ChangeJobs{{.jobs = {target}}, kill});
  return kNotStarted;
}

int exit_code(const StepOutcome& outcome) {
  return outcome.out_of_memory ? kOutOfMemoryStatus : outcome.exit.shell_status();
}

// SIGTTIN is among them so that reading the terminal from the background fails, and does not stop srun.
SignalQueue take_over_signals() {
  return SignalQueue{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE, SIGCONT, SIGWINCH, SIGTTIN};
}

int run_in_job(const Work& work, JobId id) {
  const auto job = find_running_job(id);
  if (!job) return 1;
  auto step = step_within(work.options, *job);
  if (!step) return submit::report(step.error());
  for (const std::string& warning : step->warnings) {
    if (!work.options.quiet) print_warning(warning);
  }
  SignalQueue signals = take_over_signals();
  Creation creation = ask_for_step(id, std::move(step->request));
  return exit_code(await_and_run(work, id, creation, signals));
}

int run_in_own_job(const Work& work) {
  SignalQueue signals = take_over_signals();
  auto allocation = Allocation::obtain(work.options, signals);
  if (!allocation) return allocation.error().status;
  const Job& job = allocation->job();
  // The step is committed while the job's supervisor starts.
  Creation creation = ask_for_step(job.id, step_filling(work.options, job));
  if (!allocation->take_hold(work.options)) return 1;
  const StepOutcome outcome = await_and_run(work, job.id, creation, signals);
  if (outcome.aborted_by_user) allocation->cancel();
  allocation->release(outcome.exit, signals);
  return exit_code(outcome);
}

}  // namespace
}  // namespace srun

int srun_main(int argc, char** argv) {
  if (const auto status = srun::run_as_task(argc, argv)) return *status;
  fill_standard_streams();
  const auto work = srun::prepare(argc, argv);
  if (!work) return work.error().status;
  const auto job = work->options.step.job_id;
  return job ? srun::run_in_job(*work, *job) : srun::run_in_own_job(*work);
}

}  // namespace allot::cli
