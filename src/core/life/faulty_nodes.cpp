#include "core/life/faulty_nodes.h"

#include "model/limits.h"

namespace allot::core {
namespace {

constexpr Seconds kRest{30};

void save_status(State& state, const NodeStatus& status) {
  state.effects.journal.nodes[status.name] = status;
  state.planner.reconsider_all();
}

}  // namespace

void rest_node(State& state, NodeIndex node, const std::string& fault) {
  NodeStatus& status = state.nodes[node].status;
  if (status.availability != Availability::up) return;
  status.availability = Availability::drained;
  status.reason = ("cannot start jobs: " + fault).substr(0, limits::kNameBytes);
  status.reason_user = state.site().administrator;
  status.reason_time = state.now;
  status.resume_at = state.now + kRest;
  state.resting_nodes.emplace(*status.resume_at, node);
  save_status(state, status);
}

void wake_nodes(State& state) {
  auto& resting = state.resting_nodes;
  while (!resting.empty() && resting.begin()->first <= state.now) {
    const auto [time, node] = resting.extract(resting.begin()).value();
    NodeStatus& status = state.nodes[node].status;
    if (status.resume_at != time) continue;  // an administrator has had a say since
    status = {.name = status.name, .boot_id = status.boot_id};
    save_status(state, status);
  }
}

}  // namespace allot::core
