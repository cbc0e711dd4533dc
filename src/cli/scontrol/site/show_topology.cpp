// `scontrol show topology`.
#include <fmt/core.h>

#include <map>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/scontrol/words.h"

namespace allot::cli::scontrol {
namespace {

struct Subtree {
  std::size_t level = 0;
  std::vector<std::string> nodes;
};

using Switches = std::map<std::string_view, const Switch*>;

Subtree subtree_of(const Switch& top, const Switches& switches) {
  Subtree tree;
  for (std::vector row{&top};; ++tree.level) {
    for (const Switch* each : std::exchange(row, {})) {
      tree.nodes.insert(tree.nodes.end(), each->nodes.begin(), each->nodes.end());
      for (const std::string& name : each->switches) row.push_back(switches.at(name));
    }
    if (row.empty()) break;
  }
  std::sort(tree.nodes.begin(), tree.nodes.end(), host_before);
  return tree;
}

bool has_all(const Subtree& tree, const std::vector<std::string>& nodes) {
  return std::all_of(nodes.begin(), nodes.end(), [&](const std::string& name) {
    return std::binary_search(tree.nodes.begin(), tree.nodes.end(), name, host_before);
  });
}

}  // namespace

// As in Slurm, finding nothing is no failure.
int show_topology(const Style& style, std::string_view name) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return complain_of_call(style, "slurm_load_topo", cluster.error());
  Switches switches;
  for (const Switch& each : cluster->site.switches) switches.emplace(each.name, &each);
  const auto nodes = expand_hostlist(name).value_or(std::vector{std::string{name}});
  bool any = false;
  for (const Switch& each : cluster->site.switches) {
    const Subtree tree = subtree_of(each, switches);
    if (switches.contains(name) ? each.name != name : !name.empty() && !has_all(tree, nodes)) continue;
    print(fmt::format("SwitchName={} Level={} LinkSpeed=1 Nodes={}{}{}\n", each.name, tree.level,
                      compress_hostlist(tree.nodes),
                      each.switches.empty() ? "" : " Switches=", compress_hostlist(each.switches)));
    any = true;
  }
  if (any) return 0;
  print_error(name.empty() ? "No topology information available"
                           : "Topology information contains no switch or node named " + printable(name));
  return 0;
}

}  // namespace allot::cli::scontrol
