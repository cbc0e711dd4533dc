#include "core/nodes/status.h"

#include "base/text/hostlist.h"

namespace allot::core {
namespace {

// Keeps a host list within what the kernel allows one argument.
constexpr std::size_t kNodesPerCommand = 512;

const SiteCommand& command_for(const Site& site, ErrandKind kind) {
  if (kind == ErrandKind::fence) return site.failure.fence;
  return kind == ErrandKind::power_off ? site.power.off : site.power.on;
}

void index(State& state, NodeIndex node) {
  state.tending.due.insert(node);
  if (state.nodes.note_status(node)) state.planner.reconsider_terms();
  if (state.nodes[node].status.errand == ErrandKind::fence) {
    state.tending.being_fenced.insert(node);
  } else {
    state.tending.being_fenced.erase(node);
  }
}

}  // namespace

void save_status(State& state, NodeIndex node) {
  NodeRecord& record = state.nodes[node];
  record.idle_since.reset();
  state.effects.journal.nodes[record.status.name] = record.status;
  state.planner.reconsider_all();
  index(state, node);
}

void restore(State& state, NodeStatus status) {
  supply_mark(status);
  const auto node = state.nodes.find(status.name);
  NodeStatus& place = node ? state.nodes[*node].status : state.absent_nodes[status.name];
  place = std::move(status);
  if (node) index(state, *node);
}

void mark_node(State& state, NodeIndex node, NodeMark::Kind kind, Availability availability,
               std::string reason) {
  set_mark(state.nodes[node].status,
           {kind, availability, std::move(reason), state.site().administrator, state.now});
  save_status(state, node);
}

void tell_node(State& state, NodeIndex node, decltype(Order::body) body) {
  const NodeStatus& status = state.nodes[node].status;
  if (!status.silent_since) state.effects.orders.push_back({status.name, {}, std::move(body)});
}

void begin_errand(State& state, NodeIndex node, ErrandKind kind) {
  state.nodes[node].status.errand = kind;
  state.tending.new_errands[kind].insert(node);
  save_status(state, node);
}

void hand_out_errands(State& state) {
  for (auto& [kind, nodes] : std::exchange(state.tending.new_errands, {})) {
    const std::size_t most = kind == ErrandKind::fence ? 1 : kNodesPerCommand;
    while (!nodes.empty()) {
      Errand errand{kind, {}, command_for(state.site(), kind), state.site().upkeep.command_timeout};
      while (!nodes.empty() && errand.nodes.size() < most)
        errand.nodes.push_back(state.nodes.node(nodes.extract(nodes.begin()).value()).name);
      errand.command.push_back(compress_hostlist(errand.nodes));
      state.effects.errands.push_back(std::move(errand));
    }
  }
}

}  // namespace allot::core
