#include "core/nodes/tending.h"

#include <algorithm>

#include "base/overloaded.h"
#include "core/life/running/runs.h"
#include "core/life/running/steps.h"
#include "core/nodes/contact.h"
#include "core/nodes/faults.h"
#include "core/nodes/offences.h"
#include "core/nodes/power.h"
#include "core/nodes/reboots.h"

namespace allot::core {
namespace {

NextLook earliest(std::initializer_list<NextLook> times) {
  NextLook first;
  for (const NextLook& time : times) {
    if (time && (!first || *time < *first)) first = time;
  }
  return first;
}

// Jobs can fail for a cause that only looks like a node's, and that must not empty the cluster.
bool may_drain_another_suspect(const State& state) {
  std::size_t computing = 0;
  std::size_t suspects = 0;
  for (const Node& node : state.site().nodes) computing += node.role == NodeRole::compute ? 1 : 0;
  for (const NodeRecord& record : state.nodes.records())
    suspects += record.status.mark(NodeMark::Kind::suspect) != nullptr ? 1 : 0;
  const std::size_t percent = state.site().failure.suspect_percent;
  return percent > 0 && suspects < std::max<std::size_t>(1, computing * percent / 100);
}

void drain_suspects(State& state, const Job& ended) {
  for (Evidence::Charge& charge : state.evidence.weigh(ended, state.now)) {
    const auto node = state.nodes.find(charge.node);
    if (!node || !may_drain_another_suspect(state)) continue;
    state.evidence.acquit(charge.node);
    mark_node(state, *node, NodeMark::Kind::suspect, Availability::drained, std::move(charge.reason));
  }
}

void hear_end(State& state, NodeIndex node, report::RunEnded report) {
  const NodeStatus& status = state.nodes[node].status;
  const RunId run = report.run;
  state.effects.orders.push_back({status.name, run, order::Forget{}});
  stray_ended(state, node, run);
  // A report that is repeated, or is about an earlier attempt, changes nothing.
  const JobPtr job = state.job(run.job);
  if (!state.nodes[node].jobs.contains(run.job) || job->run_id() != run || job->configuring()) return;
  if (!report.drain_reason.empty()) {
    drain_for_fault(state, node, report.drain_reason);
  } else if (report.ending == Ending::node_fault) {
    rest_node(state, node, report.failure);
  }
  run_ended(state, node, std::move(report));
  if (const JobPtr after = state.job(run.job); after->settled()) drain_suspects(state, *after);
}

// The jobs that were given the node while it, or another of theirs, was asleep.
void tend_configuring_jobs(State& state, NodeIndex node) {
  const auto is_ready = [&](const Share& share) {
    const NodeRecord& record = state.nodes[*state.nodes.find(share.node)];
    return record.is_awake() && record.takes_work();
  };
  for (const JobId id : std::set{state.nodes[node].jobs}) {
    const JobPtr job = state.job(id);
    if (!job->configuring()) continue;
    if (state.nodes[node].status.availability != Availability::up) {
      unplace(state, *job);
    } else if (std::all_of(job->run->placement.begin(), job->run->placement.end(), is_ready)) {
      finish_configuring(state, *job);
    }
  }
}

}  // namespace

void start_afresh(State& state, NodeIndex node) {
  NodeStatus& status = state.nodes[node].status;
  status.silent_since = state.now;
  status.power_since = state.now;
  status.fence_failed.reset();
  if (status.reboot && status.reboot->issued) status.reboot->issued = state.now;
  // Nobody knows how a command ended that was under way. A fence waits for the node to time out again.
  const bool was_switching = std::exchange(status.errand, std::nullopt) && state.site().power.saves_power();
  if (was_switching && status.power == Power::going_off) begin_errand(state, node, ErrandKind::power_off);
  if (was_switching && status.power == Power::coming_on) begin_errand(state, node, ErrandKind::power_on);
  save_status(state, node);
}

void hear_node(State& state, NodeIndex node, decltype(Report::body) report) {
  const std::string& name = state.nodes.node(node).name;
  if (state.tending.usurped.contains(node) && !std::holds_alternative<report::Hello>(report)) return;
  std::visit(Overloaded{
                 [&](const report::Hello& hello) { node_said_hello(state, node, hello); },
                 [&](const report::StepEnded& ended) { step_ended(state, name, ended); },
                 [&](report::RunEnded& ended) { hear_end(state, node, std::move(ended)); },
                 [&](const report::Unkillable& stuck) { unkillable_reported(state, node, stuck); },
                 [&](const report::Health& health) { health_reported(state, node, health); },
                 [&](const report::Breach& breach) { breach_reported(state, node, breach); },
                 [&](const report::Offended& offended) { offence_reported(state, node, offended); },
                 [&](const report::Silent& /*silent*/) { node_fell_silent(state, node); },
                 [](const report::Appraised& /*for_the_mail*/) {},
             },
             report);
}

void errand_ended(State& state, const ErrandResult& result) {
  for (const std::string& name : result.nodes) {
    const auto node = state.nodes.find(name);
    if (!node || state.nodes[*node].status.errand != result.kind) continue;
    state.nodes[*node].status.errand.reset();
    if (result.kind == ErrandKind::fence) {
      fence_ended(state, *node, result.succeeded);
    } else {
      power_command_ended(state, *node, result.kind, result.succeeded);
    }
    save_status(state, *node);
  }
}

void tend_nodes(State& state) {
  Tending& tending = state.tending;
  while (const auto node = tending.alarms.take_due(state.now)) tending.due.insert(*node);
  while (!tending.due.empty()) {
    const NodeIndex node = tending.due.extract(tending.due.begin()).value();
    tending.alarms.set(node, earliest({tend_faults(state, node), tend_power(state, node),
                                       tend_reboot(state, node), tend_contact(state, node)}));
    tend_configuring_jobs(state, node);
    tending.to_switch.insert(node);
  }
}

void switch_nodes(State& state) {
  Tending& tending = state.tending;
  while (const auto node = tending.switch_alarms.take_due(state.now)) tending.to_switch.insert(*node);
  for (const NodeIndex node : std::exchange(tending.to_switch, {}))
    tending.switch_alarms.set(node, switch_power(state, node));
  hand_out_errands(state);
}

NextLook next_tending(const State& state) {
  const Tending& tending = state.tending;
  return tending.due.empty() ? earliest({tending.alarms.next(), tending.switch_alarms.next()}) : state.now;
}

}  // namespace allot::core
