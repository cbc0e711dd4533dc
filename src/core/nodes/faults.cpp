#include "core/nodes/faults.h"

#include "base/text/strings.h"
#include "core/nodes/host_rules.h"

namespace allot::core {
namespace {

using Kind = NodeMark::Kind;

constexpr Seconds kRest{30};
// A site may declare the memory that is installed. Firmware and the kernel keep some of that to themselves.
constexpr std::uint64_t kHiddenMemoryPercent = 5;
constexpr std::uint64_t kHiddenMemoryMib = 256;

std::optional<std::string> shortfall(const Node& declared, const FoundHardware& found) {
  std::vector<std::string> lacks;
  const auto add = [&](const std::string& what, std::uint64_t has, std::uint64_t should) {
    lacks.push_back("Low " + what + " (" + std::to_string(has) + " found, " + std::to_string(should) +
                    " declared)");
  };
  const std::uint64_t hidden_mib = declared.memory_mib * kHiddenMemoryPercent / 100 + kHiddenMemoryMib;
  if (found.cpus < declared.cpus()) add("CPUs", found.cpus, declared.cpus());
  if (found.memory_mib < declared.memory_mib - std::min(hidden_mib, declared.memory_mib))
    add("RealMemory", found.memory_mib, declared.memory_mib);
  if (found.gpus < declared.gpus.size()) add("gres/gpu count", found.gpus, declared.gpus.size());
  return lacks.empty() ? std::nullopt : std::optional{join(lacks, ", ")};
}

// Drains the node for as long as there is a complaint of that kind.
void follow(State& state, NodeIndex node, Kind kind, const std::optional<std::string>& complaint) {
  NodeStatus& status = state.nodes[node].status;
  const NodeMark* mark = status.mark(kind);
  if (!complaint) {
    if (lift_mark(status, kind)) save_status(state, node);
  } else if (mark == nullptr || mark->reason != *complaint) {
    mark_node(state, node, kind, Availability::drained, *complaint);
  }
}

bool computes(const State& state, NodeIndex node) { return state.nodes.node(node).role == NodeRole::compute; }

}  // namespace

void rest_node(State& state, NodeIndex node, const std::string& fault) {
  NodeStatus& status = state.nodes[node].status;
  if (status.availability != Availability::up) return;
  status.resume_at = state.now + kRest;
  mark_node(state, node, Kind::rest, Availability::drained, "cannot start jobs: " + fault);
}

void drain_for_fault(State& state, NodeIndex node, std::string reason) {
  if (state.nodes[node].status.mark(Kind::fault) == nullptr)
    mark_node(state, node, Kind::fault, Availability::drained, std::move(reason));
}

void health_reported(State& state, NodeIndex node, const report::Health& health) {
  if (computes(state, node)) follow(state, node, Kind::health, health.complaint);
}

void breach_reported(State& state, NodeIndex node, const report::Breach& breach) {
  follow(state, node, Kind::breach, breach_of(state, node, breach.reason));
}

void unkillable_reported(State& state, NodeIndex node, const report::Unkillable& report) {
  drain_for_fault(
      state, node,
      "Kill task failed: job " + std::to_string(number(report.run.job)) + " left " + report.processes);
}

NextLook tend_faults(State& state, NodeIndex node) {
  const NodeStatus& status = state.nodes[node].status;
  const bool is_judged = status.found && computes(state, node);
  follow(state, node, Kind::hardware,
         is_judged ? shortfall(state.nodes.node(node), *status.found) : std::nullopt);
  if (state.site().upkeep.health_check.empty()) follow(state, node, Kind::health, std::nullopt);
  const NodeMark* breach = status.mark(Kind::breach);
  breach_reported(state, node, {breach != nullptr ? std::optional{breach->reason} : std::nullopt});
  if (status.resume_at && *status.resume_at <= state.now) follow(state, node, Kind::rest, std::nullopt);
  return status.resume_at;
}

void return_to_service(State& state, NodeIndex node, const std::function<bool(const NodeMark&)>& which) {
  NodeStatus& status = state.nodes[node].status;
  const auto lift = [&](Kind kind) {
    return lift_marks(status, [&](const NodeMark& each) { return each.kind == kind && which(each); });
  };
  // The node reports only changes of its health, so it is asked again.
  if (lift(Kind::health)) brief_node(state, node);
  if (lift(Kind::not_responding) && status.silent_since) status.silent_since = state.now;
  if (lift(Kind::power_down)) status.off_wanted = false;
  if (lift(Kind::reboot)) status.reboot.reset();
  lift_marks(status, [&](const NodeMark& each) {
    return each.kind != Kind::hardware && each.kind != Kind::breach && which(each);
  });
}

}  // namespace allot::core
