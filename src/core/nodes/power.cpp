#include "core/nodes/power.h"

#include <algorithm>

namespace allot::core {
namespace {

using Kind = NodeMark::Kind;

void fail_boot(State& state, NodeIndex node, std::string reason) {
  set_power(state, node, Power::off);
  mark_node(state, node, Kind::boot_failed, Availability::down, std::move(reason));
}

void switch_off(State& state, NodeIndex node) {
  NodeStatus& status = state.nodes[node].status;
  lift_mark(status, Kind::not_responding);
  set_power(state, node, Power::going_off);
  begin_errand(state, node, ErrandKind::power_off);
}

void switch_on(State& state, NodeIndex node) {
  set_power(state, node, Power::coming_on);
  begin_errand(state, node, ErrandKind::power_on);
}

std::optional<Instant> needed_at(const State& state, NodeIndex node) {
  const auto found = state.tending.needed_at.find(node);
  return found == state.tending.needed_at.end() ? std::nullopt : std::optional{found->second};
}

// A node that is drained or down is left on for whoever is to look at it.
bool may_sleep(const State& state, NodeIndex node) {
  const PowerPolicy& policy = state.site().power;
  const NodeRecord& record = state.nodes[node];
  const auto needed = needed_at(state, node);
  return state.nodes.node(node).role == NodeRole::compute && record.takes_work() &&
         record.status.name != state.site().controller_node &&
         !(needed && *needed <= state.now + policy.off_time + policy.boot_time) &&
         std::count(policy.keep_on.begin(), policy.keep_on.end(), record.status.name) == 0;
}

NextLook off_when_idle(State& state, NodeIndex node) {
  NodeRecord& record = state.nodes[node];
  if (!record.jobs.empty()) return std::nullopt;
  if (!record.status.off_wanted) {
    record.idle_since = record.idle_since.value_or(state.now);
    const Instant due = *record.idle_since + state.site().power.idle_time;
    if (due > state.now) return due;
    if (!may_sleep(state, node)) return std::nullopt;
  }
  switch_off(state, node);
  return std::nullopt;
}

NextLook on_when_needed(State& state, NodeIndex node) {
  const NodeRecord& record = state.nodes[node];
  const auto& keep_on = state.site().power.keep_on;
  const bool is_wanted =
      record.status.on_wanted || !record.jobs.empty() ||
      (record.takes_work() && std::count(keep_on.begin(), keep_on.end(), record.status.name) > 0);
  if (!is_wanted) {
    const auto needed = needed_at(state, node);
    if (!needed || !record.takes_work()) return std::nullopt;
    const Instant due = *needed - state.site().power.boot_time;
    if (due > state.now) return due;
  }
  switch_on(state, node);
  return std::nullopt;
}

}  // namespace

void set_power(State& state, NodeIndex node, Power power) {
  NodeStatus& status = state.nodes[node].status;
  status.power = power;
  status.power_since = state.now;
  if (power == Power::on || power == Power::coming_on) {
    status.on_wanted = false;
  } else {
    status.off_wanted = false;
    status.strays.clear();
    lift_mark(status, Kind::power_down);
  }
}

// An agent may well reconnect while its machine is on the way down.
void power_after_hello(State& state, NodeIndex node) {
  NodeStatus& status = state.nodes[node].status;
  if (status.power != Power::going_off) set_power(state, node, Power::on);
}

void power_command_ended(State& state, NodeIndex node, ErrandKind kind, bool succeeded) {
  const NodeStatus& status = state.nodes[node].status;
  if (kind == ErrandKind::power_off) {
    const bool stays_on = !succeeded && status.power == Power::going_off && !status.silent_since;
    if (stays_on) set_power(state, node, Power::on);
  } else if (status.power == Power::coming_on) {
    if (!succeeded) return fail_boot(state, node, "ResumeProgram failed");
    tell_node(state, node, order::Enlist{});  // one that never went off would not say Hello by itself
  }
}

NextLook tend_power(State& state, NodeIndex node) {
  NodeStatus& status = state.nodes[node].status;
  const PowerPolicy& policy = state.site().power;
  if (!policy.saves_power()) {
    if (status.power == Power::on && !status.off_wanted) return std::nullopt;
    // Nothing can switch it any more. If it is off, that now shows as silence.
    if (status.silent_since) status.silent_since = state.now;
    status.off_wanted = false;
    lift_mark(status, Kind::power_down);
    set_power(state, node, Power::on);
    save_status(state, node);
  } else if (status.power == Power::going_off && !status.errand) {
    const Instant done = status.power_since + policy.off_time;
    if (done > state.now) return done;
    set_power(state, node, Power::off);
    save_status(state, node);
  } else if (status.power == Power::coming_on) {
    const Instant deadline = status.power_since + policy.boot_timeout;
    if (deadline > state.now) return deadline;
    fail_boot(state, node, "ResumeTimeout reached");
  }
  return std::nullopt;
}

void note_needs(State& state, const Plan& plan) {
  if (!state.site().power.saves_power()) return;
  std::map<NodeIndex, Instant> needs;
  for (const auto& [job, prospect] : plan.booked) {
    for (const std::string& name : prospect.forecast->nodes) {
      Instant& first = needs.try_emplace(*state.nodes.find(name), Instant::max()).first->second;
      first = std::min(first, prospect.forecast->start);
    }
  }
  std::vector<std::pair<NodeIndex, Instant>> changed;
  std::set_symmetric_difference(needs.begin(), needs.end(), state.tending.needed_at.begin(),
                                state.tending.needed_at.end(), std::back_inserter(changed));
  for (const auto& [node, time] : changed) state.tending.to_switch.insert(node);
  state.tending.needed_at = std::move(needs);
}

NextLook switch_power(State& state, NodeIndex node) {
  const NodeRecord& record = state.nodes[node];
  const NodeStatus& status = record.status;
  if (!state.site().power.saves_power() || status.errand || (status.reboot && status.reboot->issued))
    return std::nullopt;
  if (status.power == Power::off) return on_when_needed(state, node);
  if (status.power != Power::on) return std::nullopt;
  if (!status.on_wanted || !record.jobs.empty()) return off_when_idle(state, node);
  switch_on(state, node);  // it is silent, and an administrator takes it to be off
  return std::nullopt;
}

}  // namespace allot::core
