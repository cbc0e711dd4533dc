#include "core/change/node_changes.h"

#include "core/admit/well_formed.h"
#include "core/life/runs.h"
#include "model/limits.h"

namespace allot::core {
namespace {

std::optional<Rejection> why_not(const State& state, UserId caller, const NodeChange& change) {
  if (!state.site().is_administrator(caller)) return Rejection{Cause::access_denied};
  if (change.availability > Availability::down) return malformed("no such node state");
  const std::string reason = change.reason.value_or("");
  if (change.availability > Availability::up && reason.empty()) return Rejection{Cause::reason_required};
  for (const std::string& name : change.nodes) {
    if (!state.nodes.find(name)) return Rejection{.cause = Cause::unknown_node, .subject = name};
  }
  return over_limit("reason bytes", reason.size(), limits::kNameBytes);
}

}  // namespace

std::optional<Rejection> change_nodes(State& state, UserId caller, const NodeChange& change) {
  if (auto rejection = why_not(state, caller, change)) return rejection;
  for (const std::string& name : change.nodes) {
    const NodeIndex index = *state.nodes.find(name);
    NodeStatus& status = state.nodes[index].status;
    status.resume_at.reset();
    status.availability = change.availability.value_or(status.availability);
    if (status.availability == Availability::up) {
      status = {.name = name, .boot_id = status.boot_id};
    } else if (change.reason) {
      status.reason = *change.reason;
      status.reason_user = caller;
      status.reason_time = state.now;
    }
    state.effects.journal.nodes[name] = status;
    if (change.availability == Availability::down)
      evict(state, index, name + " was set down: " + status.reason);
  }
  state.planner.reconsider_all();
  return std::nullopt;
}

}  // namespace allot::core
