#include "core/nodes/reboots.h"

#include "core/nodes/faults.h"

namespace allot::core {
namespace {

using Kind = NodeMark::Kind;

// The wording is Slurm's.
NodeMark mark_of(const State& state, const PlannedReboot& reboot, Kind kind, const std::string& stage) {
  return {kind, Availability::down, reboot.reason + " : reboot " + stage, reboot.user, state.now};
}

PlannedReboot take_reboot(NodeStatus& status) {
  lift_mark(status, Kind::reboot);
  return *std::exchange(status.reboot, std::nullopt);
}

void complete(State& state, NodeIndex node) {
  NodeStatus& status = state.nodes[node].status;
  const PlannedReboot reboot = take_reboot(status);
  if (reboot.next_state == Availability::down) {
    set_mark(status, mark_of(state, reboot, Kind::administrator, "complete"));
  } else if (reboot.next_state) {
    // What an administrator has said since stands.
    return_to_service(state, node, [&](const NodeMark& mark) {
      const bool is_theirs = mark.kind == Kind::administrator || mark.kind == Kind::power_down;
      return !is_theirs || mark.time <= reboot.asked;
    });
  }
}

// A node that comes back late returns to service by itself, unless it was to stay down anyway.
void time_out(State& state, NodeStatus& status) {
  const PlannedReboot reboot = take_reboot(status);
  const Kind kind = reboot.next_state == Availability::down ? Kind::administrator : Kind::boot_failed;
  set_mark(status, mark_of(state, reboot, kind, "timed out"));
}

void issue(State& state, NodeIndex node) {
  NodeStatus& status = state.nodes[node].status;
  status.reboot->issued = state.now;
  set_mark(status, mark_of(state, *status.reboot, Kind::reboot, "issued"));
  tell_node(state, node, order::Reboot{status.boot_id});
}

}  // namespace

void plan_reboot(State& state, NodeIndex node, UserId caller, const NodeChange& change) {
  NodeStatus& status = state.nodes[node].status;
  if (status.reboot && status.reboot->issued) return;
  const bool asap = change.action == NodeAction::reboot_asap;
  PlannedReboot reboot{change.availability, change.reason.value_or(""), caller, state.now};
  if (reboot.reason.empty()) reboot.reason = asap ? "Reboot ASAP" : "reboot requested";
  if (asap && !reboot.next_state) reboot.next_state = Availability::up;
  if (asap) set_mark(status, {Kind::reboot, Availability::drained, reboot.reason, caller, state.now});
  status.reboot = std::move(reboot);
}

void cancel_reboot(State& state, NodeIndex node) {
  NodeStatus& status = state.nodes[node].status;
  if (status.reboot && !status.reboot->issued) take_reboot(status);
}

void reboot_after_hello(State& state, NodeIndex node, bool rebooted) {
  const NodeStatus& status = state.nodes[node].status;
  if (!status.reboot) return;
  if (rebooted) return complete(state, node);
  if (status.reboot->issued) tell_node(state, node, order::Reboot{status.boot_id});
}

NextLook tend_reboot(State& state, NodeIndex node) {
  NodeRecord& record = state.nodes[node];
  NodeStatus& status = record.status;
  if (!status.reboot) return std::nullopt;
  if (status.power == Power::off || status.power == Power::going_off) {
    complete(state, node);  // it will start afresh in any case
  } else if (const auto issued = status.reboot->issued) {
    const Instant deadline = *issued + state.site().power.boot_timeout;
    if (deadline > state.now) return deadline;
    time_out(state, status);
  } else if (record.jobs.empty() && record.is_awake() && !status.silent_since) {
    issue(state, node);
  } else {
    return std::nullopt;
  }
  save_status(state, node);
  return std::nullopt;
}

}  // namespace allot::core
