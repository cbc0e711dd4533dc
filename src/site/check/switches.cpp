// The switches must form trees.
#include <fmt/core.h>

#include "base/among.h"
#include "base/text/hostlist.h"
#include "site/bounds.h"
#include "site/check/checks.h"

namespace allot::site {
namespace {

using Parents = std::map<std::string_view, const Switch*>;

// The switch that lists each name first, under `key`. Reports those that list it again.
Parents parents_by(Draft& draft, std::string_view key, std::vector<std::string> Switch::* list) {
  Parents parents;
  for (const Switch& each : draft.site.switches) {
    std::map<const Switch*, std::vector<std::string>> taken;
    for (const std::string& name : each.*list) {
      if (const auto [first, is_new] = parents.emplace(name, &each); !is_new)
        taken[first->second].push_back(name);
    }
    for (const auto& [first, names] : taken) {
      draft.findings.error(
          draft.place(fmt::format("switches.{}.{}", each.name, key)),
          fmt::format("{} is beneath switch {} already", in_quotes(compress_hostlist(names)), first->name),
          "list it once; declare the redundant spines of a fat tree as one switch");
    }
  }
  return parents;
}

void check_way_up(Draft& draft, const Parents& parents, const Switch& start) {
  const Place place = draft.place("switches." + start.name);
  std::vector<const Switch*> way{&start};
  for (auto up = parents.find(start.name); up != parents.end(); up = parents.find(up->second->name)) {
    if (is_among(up->second, way)) {
      if (up->second != &start || *std::min_element(way.begin(), way.end()) != &start) return;  // said once
      std::string chain;
      for (const Switch* each : way) chain += each->name + " -> ";
      return draft.findings.error(place,
                                  fmt::format("switch {0} is beneath itself: {1}{0}", start.name, chain),
                                  "list in switches only those that are nearer to the nodes");
    }
    way.push_back(up->second);
    if (way.size() <= bounds::kSwitchDepth) continue;
    return draft.findings.error(
        place, fmt::format("switch {} is more than {} levels deep", start.name, bounds::kSwitchDepth),
        "leave out some levels above it");
  }
}

void check_every_node_is_plugged_in(Draft& draft, const Parents& parents) {
  warn_of_compute_nodes(
      draft, [&](const std::string& name) { return !parents.contains(name); },
      "is on no switch, and all such nodes count as on one", "add it to the nodes of a [switches.NAME]");
}

}  // namespace

void check_switches(const Checking& checking) {
  Draft& draft = checking.draft;
  if (draft.site.switches.empty()) return;
  const Parents of_nodes = parents_by(draft, "nodes", &Switch::nodes);
  const Parents of_switches = parents_by(draft, "switches", &Switch::switches);
  for (const Switch& each : draft.site.switches) check_way_up(draft, of_switches, each);
  if (checking.is_whole) check_every_node_is_plugged_in(draft, of_nodes);
}

}  // namespace allot::site
