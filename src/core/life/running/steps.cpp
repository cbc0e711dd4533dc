#include "core/life/running/steps.h"

#include <algorithm>

#include "core/admit/well_formed.h"
#include "core/life/records.h"
#include "core/life/running/step_layout.h"
#include "model/limits.h"

namespace allot::core {
namespace {

std::vector<const Step*> steps_of(const State& state, RunId run) {
  std::vector<const Step*> steps;
  for (auto entry = state.running_steps.lower_bound({run, StepId{0}});
       entry != state.running_steps.end() && entry->first.run == run; ++entry) {
    steps.push_back(&entry->second);
  }
  return steps;
}

void save_step(State& state, const Step& step) {
  const StepKey key{step.run, step.id};
  state.effects.journal.steps.insert_or_assign(key, step);
  if (step.end) {
    state.running_steps.erase(key);
  } else {
    state.running_steps.insert_or_assign(key, step);
  }
}

bool is_busy_on(const Step& step, const std::string& node) {
  return std::count(step.busy_nodes.begin(), step.busy_nodes.end(), node) > 0;
}

JobState state_after(const report::StepEnded& report) {
  switch (report.ending) {
    case Ending::time_limit: return JobState::timeout;
    case Ending::out_of_memory: return JobState::out_of_memory;
    case Ending::launch_failed: return JobState::failed;
    case Ending::stopped:
    case Ending::lost:
    case Ending::node_fault:
    case Ending::rebooted: return JobState::cancelled;
    case Ending::exited: break;
  }
  if (report.exit.signal != 0) return JobState::cancelled;  // Slurm's word for any death by signal
  return report.exit.ok() ? JobState::completed : JobState::failed;
}

// Of the states in which a step ended on two nodes, the one that tells more.
JobState graver(JobState a, JobState b) {
  for (const JobState state :
       {JobState::out_of_memory, JobState::timeout, JobState::cancelled, JobState::failed}) {
    if (a == state || b == state) return state;
  }
  return JobState::completed;
}

std::optional<Rejection> why_no_step(const State& state, UserId caller, const JobPtr& job) {
  if (!job) return Rejection{Cause::unknown_job};
  if (caller != job->user() && !state.site().is_administrator(caller)) return Rejection{Cause::access_denied};
  if (is_over(job->state)) return Rejection{Cause::already_finished};
  if (job->state == JobState::pending) return Rejection{Cause::not_running};
  if (job->state == JobState::suspended || job->configuring())
    return Rejection{Cause::step_must_wait, Outlook::not_now};
  return over_limit("steps of a job", job->run->steps_made + 1, limits::kStepsPerRun);
}

}  // namespace

void add_batch_step(State& state, const Job& job) {
  Share lead = job.run->placement.front();
  lead.tasks = 1;
  save_step(state, {.run = job.run_id(),
                    .id = StepId::batch,
                    .name = "batch",
                    .start = job.run->start,
                    .placement = {lead},
                    .overlap = true,
                    .busy_nodes = {lead.node}});
}

Result<Step, Rejection> create_step(State& state, UserId caller, JobId job_id, const StepRequest& request,
                                    std::uint64_t token) {
  const JobPtr job = state.job(job_id);
  if (auto fault = fault_in(request)) return tl::make_unexpected(std::move(*fault));
  if (auto obstacle = why_no_step(state, caller, job)) return tl::make_unexpected(std::move(*obstacle));
  const auto others = steps_of(state, job->run_id());
  for (const Step* other : others) {
    if (token != 0 && other->token == token) return *other;
  }
  auto placement = place_step(state.nodes, *job, request, others);
  ALLOT_TRY(placement);

  Step step{.run = job->run_id(),
            .id = StepId{job->run->steps_made},
            .name = request.name,
            .start = state.now,
            .placement = *placement,
            .time_limit = request.time_limit,
            .overlap = request.overlap,
            .busy_nodes = node_names(*placement),
            .token = token};
  Job next = *job;
  ++next.run->steps_made;
  save(state, std::move(next));
  save_step(state, step);
  for (const std::string& node : step.busy_nodes) {
    state.effects.orders.push_back({node, step.run, order::GrantStep{step}});
  }
  return step;
}

void step_ended(State& state, const std::string& node, const report::StepEnded& report) {
  const auto found = state.running_steps.find({report.run, report.step});
  if (found == state.running_steps.end() || !is_busy_on(found->second, node)) return;
  Step step = found->second;
  std::erase(step.busy_nodes, node);
  if (step.peak_node.empty() || report.usage.peak_memory_bytes > step.usage.peak_memory_bytes)
    step.peak_node = node;
  step.usage = combined(step.usage, report.usage);
  step.exit = worse(step.exit, report.exit);
  step.state_so_far = graver(step.state_so_far, state_after(report));
  if (step.busy_nodes.empty()) {
    step.state = step.state_so_far;
    step.end = std::clamp(report.time, step.start, std::max(step.start, state.now));
  }
  save_step(state, step);

  const JobPtr job = state.job(report.run.job);
  if (step.id == StepId::batch) return;
  const ExitStatus worst = worse(job->run->worst_step, step.exit);
  const bool lacked_memory = report.ending == Ending::out_of_memory && step.placement.front().memory_mib == 0;
  if (worst == job->run->worst_step && !lacked_memory) return;
  Job next = *job;
  next.run->worst_step = worst;
  next.run->step_out_of_memory = next.run->step_out_of_memory || lacked_memory;
  save(state, std::move(next));
}

void end_steps_on(State& state, RunId run, const std::string& node, Instant time) {
  std::vector<StepId> unreported;
  for (const Step* step : steps_of(state, run)) unreported.push_back(step->id);
  for (const StepId step : unreported) step_ended(state, node, {run, step, time, Ending::lost});
}

void resend_grants(State& state, RunId run, const std::string& node) {
  for (const Step* step : steps_of(state, run)) {
    if (step->id != StepId::batch && is_busy_on(*step, node)) {
      state.effects.orders.push_back({node, run, order::GrantStep{*step}});
    }
  }
}

}  // namespace allot::core
