#include "cli/sinfo/groups.h"

#include <algorithm>
#include <array>
#include <map>

#include "cli/listing/partition_facts.h"

namespace allot::cli::sinfo {
namespace {

using V = const NodeView&;

template <NodeCondition kCondition>
bool is(V view) {
  return view.condition() == kCondition;
}

template <Power kPower>
bool has_power(V view) {
  return view.status().power == kPower;
}

bool is_drain(V view) { return view.is_drain(); }
bool is_unknown(V view) { return view.occupancy() == NodeCondition::unknown && !view.is_down(); }
bool is_rebooting(V view) { return view.is_rebooting(); }
bool is_reserved(V view) { return view.reserved; }
bool never(V /*view*/) { return false; }

struct StateWord {
  std::string_view word;
  bool (*test)(V) = never;
};

// An abbreviation means the first that it fits. As in Slurm, a drained node is idle too, and a mixed one
// allocated.
constexpr auto kStateWords = std::to_array<StateWord>({
    {"down", [](V view) { return view.is_down(); }},
    {"idle", [](V view) { return !view.is_busy() && !view.is_down() && !is_unknown(view); }},
    {"allocated", [](V view) { return view.is_busy() && !view.is_down(); }},
    {"mixed", is<NodeCondition::mixed>},
    {"drain", is_drain},
    {"drained", is<NodeCondition::drained>},
    {"draining", is<NodeCondition::draining>},
    {"drng", is<NodeCondition::draining>},
    {"completing", [](V view) { return view.state->completing; }},
    {"maint", [](V view) { return view.maintenance; }},
    {"reserved", is_reserved},
    {"resv", is_reserved},
    {"no_respond", [](V view) { return view.is_silent(); }},
    {"power_down", [](V view) { return view.status().off_wanted; }},
    {"powered_down", has_power<Power::off>},
    {"powering_down", has_power<Power::going_off>},
    {"powering_up", has_power<Power::coming_on>},
    {"reboot_requested", [](V view) { return view.awaits_reboot(); }},
    {"reboot_issued", is_rebooting},
    {"reboot^", is_rebooting},
    {"unknown", is_unknown},
    // The states that no node of allot's is ever in.
    {"cloud"},
    {"fail"},
    {"future"},
    {"futr"},
    {"npc"},
    {"perfctrs"},
    {"planned"},
    {"plnd"},
});

bool is_selected(const Selection& selection, V view) {
  return selection.silent.value_or(view.is_silent()) == view.is_silent() &&
         !(selection.only_with_reason && view.is_up()) && selection.states.passes(view) &&
         (!selection.nodes || selection.nodes->contains(view.node->name));
}

// Equal for the nodes that share a line.
std::vector<std::string> likeness(const NodeGroup& one_node, const Selection& selection,
                                  const Table<NodeField>& table) {
  std::vector<std::string> texts;
  if (selection.each_node) texts = {one_node.partition->name, one_node.nodes.front().node->name};
  for (const auto& column : table.columns()) {
    if (column.field == nullptr || column.field->differences == Differences::add_up) continue;
    if (column.field->differences == Differences::split || selection.exact)
      texts.push_back(column.field->text_of(one_node));
  }
  return texts;
}

bool names_partitions(const Table<NodeField>& table) {
  return std::any_of(table.columns().begin(), table.columns().end(), [](const auto& column) {
    return column.field != nullptr && (column.field->letter == 'P' || column.field->letter == 'R');
  });
}

}  // namespace

bool StateFilter::passes(const NodeView& view) const {
  const auto holds = [&](const auto test) { return test(view); };
  return needs_all || tests.empty() ? std::all_of(tests.begin(), tests.end(), holds)
                                    : std::any_of(tests.begin(), tests.end(), holds);
}

Result<StateFilter> parse_state_filter(std::string_view text) {
  if (equals_ignoring_case(text, "all")) return StateFilter{};
  StateFilter filter{.needs_all = text.find('&') != std::string_view::npos};
  for (const std::string_view word : split(text, filter.needs_all ? '&' : ',')) {
    const auto* known = std::find_if(kStateWords.begin(), kStateWords.end(), [&](const StateWord& state) {
      return starts_with_ignoring_case(state.word, word);
    });
    if (known == kStateWords.end()) return fail(std::string(word));
    filter.tests.push_back(known->test);
  }
  return filter;
}

std::vector<NodeGroup> group_nodes(const wire::ClusterState& cluster, const Selection& selection,
                                   const Table<NodeField>& table, Instant now) {
  const NodeIndex index(cluster, now);
  const Partition* usual = default_partition(cluster.site);
  const bool lists_empty_partitions =
      names_partitions(table) && !selection.each_node && !selection.only_with_reason;
  std::vector<NodeGroup> groups;
  std::map<std::vector<std::string>, std::size_t> group_of;
  std::set<std::pair<std::size_t, const Node*>>
      placed;  // a node may reach one line through several partitions
  for (const Partition& partition : cluster.site.partitions) {
    const auto& wanted = selection.partitions;
    if (wanted && std::count(wanted->begin(), wanted->end(), partition.name) == 0) continue;
    std::vector<NodeView> nodes = index.among(partition.nodes);
    std::erase_if(nodes, [&](V view) { return !is_selected(selection, view); });
    const NodeGroup empty{&cluster.site, &partition, &partition == usual};
    if (nodes.empty() && lists_empty_partitions) groups.push_back(empty);
    for (V view : nodes) {
      const auto [entry, is_new] = group_of.try_emplace(
          likeness({empty.site, empty.partition, empty.is_default, {view}}, selection, table), groups.size());
      if (is_new) groups.push_back(empty);
      if (placed.emplace(entry->second, view.node).second) groups[entry->second].nodes.push_back(view);
    }
  }
  return groups;
}

std::vector<std::string_view> state_filter_words() {
  std::vector<std::string_view> words;
  for (const StateWord& state : kStateWords) {
    if (state.test != never) words.push_back(state.word);
  }
  return words;
}

}  // namespace allot::cli::sinfo
