#include "core/change/node_changes.h"

#include "core/admit/well_formed.h"
#include "core/life/running/runs.h"
#include "core/nodes/contact.h"
#include "core/nodes/faults.h"
#include "core/nodes/offences.h"
#include "core/nodes/reboots.h"
#include "model/limits.h"

namespace allot::core {
namespace {

using Kind = NodeMark::Kind;

bool is_reboot(const NodeChange& change) {
  return change.action == NodeAction::reboot || change.action == NodeAction::reboot_asap;
}

bool is_about_power(const NodeChange& change) {
  return change.action >= NodeAction::power_down && change.action <= NodeAction::power_up;
}

std::optional<Rejection> missing_command(const Site& site, const NodeChange& change) {
  if (is_reboot(change) && site.upkeep.reboot.empty())
    return Rejection{.cause = Cause::no_site_command, .subject = "upkeep.reboot"};
  if (is_about_power(change) && !site.power.saves_power())
    return Rejection{.cause = Cause::no_site_command, .subject = "power.off and power.on"};
  return std::nullopt;
}

// Nothing would be left to power it on again.
bool would_stop_controller(const Site& site, const NodeChange& change, const std::string& node) {
  return node == site.controller_node && is_about_power(change) && change.action != NodeAction::power_up;
}

std::optional<Rejection> why_not(const State& state, UserId caller, const NodeChange& change) {
  if (!state.site().is_administrator(caller)) return Rejection{Cause::access_denied};
  if (change.availability > Availability::down || change.action > NodeAction::pardon)
    return malformed("no such node state");
  if (change.action == NodeAction::pardon && !change.user) return malformed("a pardon names a user");
  const std::string reason = change.reason.value_or("");
  if (!change.action && change.availability > Availability::up && reason.empty())
    return Rejection{Cause::reason_required};
  for (const std::string& name : change.nodes) {
    if (!state.nodes.find(name)) return Rejection{.cause = Cause::unknown_node, .subject = name};
  }
  if (change.nodes.size() == 1 && would_stop_controller(state.site(), change, change.nodes.front()))
    return Rejection{.cause = Cause::node_state, .subject = "the controller's own host is never powered off"};
  if (auto missing = missing_command(state.site(), change)) return missing;
  return over_limit("reason bytes", reason.size(), limits::kNameBytes);
}

// Applies one change to one node, but for saving its status.
class NodeChanger {
 public:
  NodeChanger(State& state, UserId caller, const NodeChange& change, NodeIndex node)
      : state_(state), caller_(caller), change_(change), node_(node), status_(state.nodes[node].status) {}

  void apply() {
    if (!change_.action) return set_availability();
    switch (*change_.action) {
      case NodeAction::undrain:
        return return_to_service(
            state_, node_, [](const NodeMark& mark) { return mark.availability == Availability::drained; });
      case NodeAction::reboot:
      case NodeAction::reboot_asap: return plan_reboot(state_, node_, caller_, change_);
      case NodeAction::cancel_reboot: return cancel_reboot(state_, node_);
      case NodeAction::power_down:
      case NodeAction::power_down_asap:
      case NodeAction::power_down_force: return power_down();
      case NodeAction::power_up: return power_up();
      case NodeAction::pardon: return pardon(state_, node_, *change_.user);
    }
  }

 private:
  void set_availability() {
    if (change_.availability == Availability::up) return resume();
    const Availability availability = change_.availability.value_or(status_.availability);
    if (availability == Availability::up || !change_.reason) return;
    set_mark(status_, {Kind::administrator, availability, *change_.reason, caller_, state_.now});
    if (change_.availability == Availability::down) end_jobs();
  }

  void resume() {
    return_to_service(state_, node_, [](const NodeMark& /*any*/) { return true; });
    status_.reboot.reset();
  }

  // A node that can speak for itself is believed, unless it has shown that it cannot end its processes.
  void end_jobs() {
    const std::string failure = status_.name + " was set down: " + status_.reason;
    for (const JobId id : std::set{state_.nodes[node_].jobs}) {
      const bool is_stuck = state_.job(id)->completing() && status_.mark(Kind::fault) != nullptr;
      if (status_.silent_since || is_stuck) give_up_run(state_, node_, id, failure);
    }
    evict(state_, node_, failure);
  }

  void power_down() {
    const bool by_force = change_.action == NodeAction::power_down_force;
    if (by_force) {
      lift_marks(status_, [](const NodeMark& mark) {
        return mark.kind != Kind::hardware && mark.kind != Kind::not_responding &&
               mark.kind != Kind::reboot && mark.kind != Kind::breach;
      });
      evict(state_, node_, status_.name + " was powered down");
    }
    status_.on_wanted = false;
    if (status_.power == Power::off || status_.power == Power::going_off) return;
    status_.off_wanted = true;
    if (change_.action == NodeAction::power_down) return;
    set_mark(status_, {Kind::power_down, Availability::drained,
                       change_.reason.value_or(by_force ? "POWER_DOWN_FORCE" : "POWER_DOWN_ASAP"), caller_,
                       state_.now});
  }

  void power_up() {
    status_.off_wanted = false;
    lift_mark(status_, Kind::power_down);
    const bool seems_off = status_.silent_since && state_.nodes[node_].jobs.empty();
    status_.on_wanted = status_.power == Power::on ? seems_off : status_.power != Power::coming_on;
  }

  State& state_;
  UserId caller_;
  const NodeChange& change_;
  NodeIndex node_;
  NodeStatus& status_;
};

}  // namespace

std::optional<Rejection> change_nodes(State& state, UserId caller, const NodeChange& change) {
  if (auto rejection = why_not(state, caller, change)) return rejection;
  for (const std::string& name : std::set(change.nodes.begin(), change.nodes.end())) {
    if (would_stop_controller(state.site(), change, name)) continue;
    const NodeIndex node = *state.nodes.find(name);
    NodeChanger{state, caller, change, node}.apply();
    save_status(state, node);
  }
  return std::nullopt;
}

}  // namespace allot::core
