#include "cli/scontrol/site/change_nodes.h"

#include <array>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/common/options.h"
#include "cli/listing/node_facts.h"
#include "cli/scontrol/vocabulary.h"

namespace allot::cli::scontrol {
namespace {

using Fits = bool (*)(const NodeView&);

bool always(const NodeView& /*view*/) { return true; }

bool can_resume(const NodeView& view) {
  return (!view.is_up() || view.status().reboot) && view.status().mark(NodeMark::Kind::hardware) == nullptr;
}

bool awaits_reboot(const NodeView& view) { return view.awaits_reboot(); }

struct NodeStateWord {
  Keyword keyword;
  std::optional<Availability> availability;  // with neither of these two, it is not supported
  std::optional<NodeAction> action;
  Fits fits = always;  // Slurm reports a node that does not, and changes the others
};

constexpr auto kNodeStates = std::to_array<NodeStateWord>({
    {{"DRAIN", 3}, Availability::drained},
    {{"DOWN", 3}, Availability::down},
    {{"RESUME", 3}, Availability::up, {}, can_resume},
    {{"IDLE", 3}, Availability::up},
    {{"UNDRAIN", 3}, {}, NodeAction::undrain},
    {{"CANCEL_REBOOT", 3}, {}, NodeAction::cancel_reboot, awaits_reboot},
    {{"POWER_DOWN", 7}, {}, NodeAction::power_down},
    {{"POWER_DOWN_ASAP", 12}, {}, NodeAction::power_down_asap},
    {{"POWER_DOWN_FORCE", 12}, {}, NodeAction::power_down_force},
    {{"POWER_UP", 7}, {}, NodeAction::power_up},
    {{"FAIL", 3}},
    {{"FUTURE", 3}},
    {{"NoResp", 3}},
});

// ALL means every node, but for a reboot or a change of power only those that compute.
std::vector<std::string> all_nodes(const Site& site, const NodeChange& change) {
  const bool spares_others = change.action && change.action != NodeAction::undrain;
  std::vector<std::string> names;
  for (const Node& node : site.nodes) {
    if (!spares_others || node.role == NodeRole::compute) names.push_back(node.name);
  }
  return names;
}

int change_nodes(const Style& style, const std::string& lead, const std::string& hostlist, NodeChange change,
                 Fits fits = always) {
  auto names = expand_hostlist(hostlist);
  if (!names || names->empty()) return complain(lead + " error: Invalid node name specified");
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return complain_of_call(style, lead, cluster.error());
  change.nodes = equals_ignoring_case(hostlist, "ALL") ? all_nodes(cluster->site, change) : std::move(*names);
  const NodeIndex index(*cluster, wall_clock());
  const auto views = index.among(change.nodes);
  const auto done = ask<wire::Done>(wire::call::ChangeNodes{std::move(change)});
  if (!done) return complain_of_call(style, lead, done.error());
  if (std::all_of(views.begin(), views.end(), fits)) return 0;
  return complain_unless_quiet(style, lead + " error: Invalid node state specified");
}

// The value of "KEY=VALUE", if the word is that.
std::optional<std::string> value_of(std::string_view key, const std::string& word) {
  if (!starts_with_ignoring_case(word, std::string(key) + '=')) return std::nullopt;
  return word.substr(key.size() + 1);
}

}  // namespace

int update_nodes(const Style& style, const std::string& hostlist, Settings settings) {
  NodeChange change{.reason = take(settings, {"Reason", 1})};
  const auto state = take(settings, {"State", 1});
  if (!settings.empty()) return complain_of_key(settings.front());
  if (!state && !change.reason) return complain("No changes specified");
  if (!state) return change_nodes(style, "slurm_update", hostlist, std::move(change));

  const NodeStateWord* word = find_keyword(kNodeStates, *state);
  if (word == nullptr) {
    return complain(
        "Invalid input: state=" + printable(*state) +
        "\nRequest aborted\nValid states are: DRAIN DOWN RESUME UNDRAIN IDLE CANCEL_REBOOT POWER_DOWN "
        "POWER_DOWN_ASAP POWER_DOWN_FORCE POWER_UP");
  }
  if (!word->availability && !word->action)
    return report({"State=" + printable(*state) + " is not supported yet"});
  change.availability = word->availability;
  change.action = word->action;
  if (change.availability > Availability::up && change.reason.value_or("").empty())
    return complain("You must specify a reason when DOWNING or DRAINING a node. Request denied");
  return change_nodes(style, "slurm_update", hostlist, std::move(change), word->fits);
}

int reboot(const Style& style, Words words) {
  NodeChange change{.action = NodeAction::reboot};
  std::optional<std::string> hostlist;
  for (const std::string& word : words) {
    if (equals_ignoring_case(word, "ASAP")) {
      change.action = NodeAction::reboot_asap;
    } else if (const auto reason = value_of("reason", word)) {
      change.reason = reason;
    } else if (const auto next = value_of("nextstate", word)) {
      const bool resumes = equals_ignoring_case(*next, "RESUME");
      if (!resumes && !equals_ignoring_case(*next, "DOWN"))
        return complain("Invalid state: " + printable(*next) + "\nValid states: DOWN, RESUME");
      change.availability = resumes ? Availability::up : Availability::down;
    } else if (std::exchange(hostlist, word)) {
      return complain("too many arguments for keyword:reboot");
    }
  }
  if (!hostlist) return complain("Missing node list. Specify ALL|<NodeList>");
  return change_nodes(style, "scontrol_reboot_nodes", *hostlist, std::move(change));
}

int cancel_reboot(const Style& style, Words words) {
  if (words.empty()) return complain("missing argument for keyword:cancel_reboot");
  return change_nodes(style, "slurm_update", words.front(), {.action = NodeAction::cancel_reboot},
                      awaits_reboot);
}

manual::Names node_state_names() {
  return manual::names_of(kNodeStates, kNameOfKeyword,
                          [](const NodeStateWord& word) { return word.availability || word.action; });
}

}  // namespace allot::cli::scontrol
