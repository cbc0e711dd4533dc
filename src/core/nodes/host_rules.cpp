#include "core/nodes/host_rules.h"

#include "core/nodes/offences.h"
#include "model/hosts/rules.h"

namespace allot::core {

void brief_node(State& state, NodeIndex node) {
  order::Brief brief{state.site().upkeep};
  if (auto rules = rules_for(state.site(), state.nodes.node(node))) {
    if (rules->rules.guard) rules->guard = guard_brief(state, node);
    brief.rules = std::make_shared<const NodeRules>(std::move(*rules));
  }
  tell_node(state, node, std::move(brief));
}

std::optional<std::string> breach_of(const State& state, NodeIndex node,
                                     std::optional<std::string> reported) {
  const bool is_too_old = state.nodes[node].status.ignores_rules;
  if ((!reported && !is_too_old) || !rules_for(state.site(), state.nodes.node(node))) return std::nullopt;
  if (is_too_old) return "Its allot is too old to enforce the hosts' rules; upgrade it";
  return reported;
}

}  // namespace allot::core
