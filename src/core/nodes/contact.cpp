#include "core/nodes/contact.h"

#include <algorithm>

#include "core/life/before/waiting.h"
#include "core/life/records.h"
#include "core/life/running/runs.h"
#include "core/nodes/host_rules.h"
#include "core/nodes/power.h"
#include "core/nodes/reboots.h"
#include "model/setback.h"

namespace allot::core {
namespace {

using Kind = NodeMark::Kind;

constexpr Seconds kLongestFencePause{30};
constexpr Seconds kFenceSlotPause{1};
constexpr Minutes kLatestLaunch{1};  // the shortest time limit

// A job that was given up may be running elsewhere by now, so it gets no time to write anything more.
void kill_stray(State& state, NodeStatus& status, RunId run) {
  status.strays.push_back(run);
  state.effects.orders.push_back(
      {status.name, run, order::Control{.stop = StopReason::node_failure, .kill_at_once = true}});
}

// The store has lost its latest changes, so a run that the node lacks may well have done its work.
void write_off_forgotten_runs(State& state, NodeIndex node, const std::vector<RunId>& runs) {
  for (const JobId id : std::set{state.nodes[node].jobs}) {
    const JobPtr job = state.job(id);
    if (job->configuring() || std::ranges::count(runs, job->run_id()) > 0) continue;
    const auto requeue = job->request().requeue ? std::optional{Hold::user} : std::nullopt;
    if (!job->outcome)
      stop_run(state, *job, {.state = JobState::node_fail, .requeue = requeue, .failure = kEndUnknown});
    run_ended(state, node, {.run = job->run_id(), .time = state.now, .ending = Ending::lost});
  }
}

// Its time has been running since the launch that was lost, and may even be over.
bool is_too_late_to_launch(const State& state, const Job& job, const std::string& node) {
  if (job.request().kind != JobKind::batch || job.run->placement.front().node != node) return false;
  return job.state == JobState::timeout ||
         (job.state == JobState::running && job.due() && job.elapsed(state.now) >= kLatestLaunch);
}

// Only on a new link is a launch that the node lacks known not to be on its way.
void compare_runs(State& state, NodeIndex node, const std::vector<RunId>& runs, bool rebooted,
                  bool is_new_link) {
  NodeRecord& record = state.nodes[node];
  std::set<RunId> unclaimed{runs.begin(), runs.end()};
  for (const JobId id : std::set{record.jobs}) {
    const JobPtr job = state.job(id);
    if (job->configuring()) continue;
    const bool node_has_it = unclaimed.erase(job->run_id()) > 0;
    // A power cut can take the node's record of a launch with it, so that run is not simply launched again.
    if (rebooted && !node_has_it) {
      run_ended(state, node, {.run = job->run_id(), .time = state.now, .ending = Ending::rebooted});
    } else if (is_new_link && !node_has_it && is_too_late_to_launch(state, *job, record.status.name)) {
      run_ended(state, node,
                {.run = job->run_id(),
                 .time = job->run->start,
                 .ending = Ending::node_fault,
                 .failure = record.status.name + " could not be reached to start the job"});
    } else {
      repeat_orders(state, *job, record.status.name, !node_has_it);
    }
  }
  // Most have ended, and are forgotten when they say so again. Any other holds resources that nobody counts.
  record.status.strays.clear();
  for (const RunId run : unclaimed) kill_stray(state, record.status, run);
}

// A new boot id proves that the old processes are gone only if it is the same machine's. Two that are up do
// not share an address.
bool is_from_another_machine(const State& state, NodeIndex node, const report::Hello& hello) {
  const NodeRecord& record = state.nodes[node];
  const NodeStatus& status = record.status;
  const auto is_unaccounted_for = [&](JobId id) {
    const JobPtr job = state.job(id);
    return !job->configuring() && std::count(hello.runs.begin(), hello.runs.end(), job->run_id()) == 0;
  };
  return hello.boot_id != status.boot_id && !status.machine.empty() && hello.machine != status.machine &&
         std::any_of(record.jobs.begin(), record.jobs.end(), is_unaccounted_for);
}

// The sruns and sallocs that were on the host went down with it.
void end_jobs_attended_from(State& state, const NodeStatus& host) {
  const std::vector attended(state.attended.lower_bound({host.name, JobId{}}),
                             state.attended.lower_bound({host.name + '\0', JobId{}}));
  for (const auto& [name, id] : attended) {
    const JobPtr job = state.job(id);
    if (job->submission->time > host.silent_since.value_or(state.now)) continue;
    if (!job->run) dismiss(state, *job, JobState::cancelled, std::nullopt);
    if (job->run) stop_run(state, *job, {.failure = name + ", where it was asked for, has restarted"});
  }
}

void tell_jobs_whether_lost(State& state, NodeIndex node) {
  const NodeRecord& record = state.nodes[node];
  const std::string& name = record.status.name;
  const bool is_lost = record.status.mark(Kind::not_responding) != nullptr;
  for (const JobId id : std::set{record.jobs}) {
    const JobPtr job = state.job(id);
    if (job->configuring() || (!is_lost && job->run->lost_nodes.empty())) continue;
    std::set<std::string> lost{job->run->lost_nodes.begin(), job->run->lost_nodes.end()};
    const bool differs = is_lost ? lost.insert(name).second : lost.erase(name) > 0;
    const bool fencing = !lost.empty() && !state.site().failure.fence.empty();
    if (!differs && fencing == job->run->fencing) continue;
    Job next = *job;
    next.run->lost_nodes.assign(lost.begin(), lost.end());
    next.run->fencing = fencing;
    save(state, std::move(next));
  }
}

// Only the sake of its jobs justifies cutting a machine's power.
NextLook fence_if_needed(State& state, NodeIndex node) {
  const NodeRecord& record = state.nodes[node];
  const FailurePolicy& policy = state.site().failure;
  const auto was_launched = [&](JobId id) { return !state.job(id)->configuring(); };
  if (policy.fence.empty() || record.status.errand ||
      std::none_of(record.jobs.begin(), record.jobs.end(), was_launched))
    return std::nullopt;
  if (const auto failed = record.status.fence_failed) {
    const Instant again = *failed + std::clamp(policy.node_timeout, Seconds{1}, kLongestFencePause);
    if (again > state.now) return again;
  }
  if (state.tending.being_fenced.size() >= kFencesAtOnce) return state.now + kFenceSlotPause;
  begin_errand(state, node, ErrandKind::fence);
  return std::nullopt;
}

NextLook judge_silence(State& state, NodeIndex node) {
  const NodeStatus& status = state.nodes[node].status;
  const bool is_expected = status.power != Power::on || (status.reboot && status.reboot->issued);
  if (!status.silent_since || is_expected || state.tending.usurped.contains(node) ||
      status.mark(Kind::boot_failed) != nullptr)
    return std::nullopt;
  const Instant deadline = *status.silent_since + state.site().failure.node_timeout;
  if (deadline > state.now) return deadline;
  if (status.mark(Kind::not_responding) == nullptr)
    mark_node(state, node, Kind::not_responding, Availability::down, "Not responding");
  return fence_if_needed(state, node);
}

}  // namespace

void node_said_hello(State& state, NodeIndex node, const report::Hello& hello) {
  NodeStatus& status = state.nodes[node].status;
  if (is_from_another_machine(state, node, hello)) {
    node_fell_silent(state, node);
    state.tending.usurped.insert(node);
    return mark_node(state, node, Kind::not_responding, Availability::down,
                     "Now at " + hello.machine + ", but its jobs may still run at " + status.machine);
  }
  state.tending.usurped.erase(node);
  const bool was_set_back = status.boot_id == kBootAfterSetback;
  if (was_set_back) write_off_forgotten_runs(state, node, hello.runs);
  const bool rebooted = !was_set_back && !status.boot_id.empty() && status.boot_id != hello.boot_id;
  if (rebooted) end_jobs_attended_from(state, status);
  status.boot_id = hello.boot_id;
  status.machine = hello.machine;
  status.ignores_rules = hello.ignores_rules;
  const bool is_new_link = std::exchange(status.silent_since, std::nullopt).has_value();
  status.fence_failed.reset();
  status.found.reset();
  if (const auto& found = hello.hardware)
    status.found = {found->cpus(), found->memory_mib, static_cast<std::uint32_t>(found->gpus.size())};
  lift_mark(status, Kind::not_responding);
  lift_mark(status, Kind::boot_failed);
  brief_node(state, node);
  power_after_hello(state, node);
  reboot_after_hello(state, node, rebooted);
  compare_runs(state, node, hello.runs, rebooted, is_new_link);
  save_status(state, node);
}

void node_fell_silent(State& state, NodeIndex node) {
  NodeStatus& status = state.nodes[node].status;
  // The next link would carry these, perhaps after the runs have been written off. Its Hello settles them.
  std::erase_if(state.effects.orders, [&](const Order& order) {
    return std::holds_alternative<order::Launch>(order.body) && order.node == status.name;
  });
  if (status.silent_since) return;
  status.silent_since = state.now;
  save_status(state, node);
}

void stray_ended(State& state, NodeIndex node, RunId run) {
  if (std::erase(state.nodes[node].status.strays, run) > 0) save_status(state, node);
}

NextLook tend_contact(State& state, NodeIndex node) {
  const NodeRecord& record = state.nodes[node];
  if (record.jobs.empty() && state.tending.usurped.erase(node) > 0)
    state.effects.orders.push_back({record.status.name, {}, order::Enlist{}});
  const NextLook next = judge_silence(state, node);
  tell_jobs_whether_lost(state, node);
  return next;
}

// The node has had no new work since the command began, so this holds even if it has said Hello meanwhile.
void fence_ended(State& state, NodeIndex node, bool succeeded) {
  NodeStatus& status = state.nodes[node].status;
  if (!succeeded) {
    if (status.silent_since) status.fence_failed = state.now;
    return;
  }
  tell_node(state, node, order::Enlist{});  // the command may have restarted the machine, and that be done
  node_fell_silent(state, node);
  status.fence_failed.reset();
  if (state.site().power.saves_power()) set_power(state, node, Power::off);
  mark_node(state, node, Kind::not_responding, Availability::down, "Not responding; fenced");
  for (const JobId id : std::set{state.nodes[node].jobs})
    give_up_run(state, node, id, status.name + " stopped responding, and was fenced");
}

void give_up_run(State& state, NodeIndex node, JobId job, const std::string& failure) {
  const JobPtr before = state.job(job);
  NodeStatus& status = state.nodes[node].status;
  if (!status.silent_since && !before->configuring()) {
    kill_stray(state, status, before->run_id());
    save_status(state, node);
  }
  write_off(state, *before, node, failure);
}

}  // namespace allot::core
