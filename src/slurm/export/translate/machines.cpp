// Nodes, their GPUs, and the switches between them.
#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "slurm/export/translation.h"

namespace allot::slurm::exporting {
namespace {

bool takes_no_jobs(const Node& node) { return node.role != NodeRole::compute; }
bool lacks_devices(const Node& node) { return node.gpu_devices.size() < node.gpus.size(); }

// One note for all such nodes, whose host list fills the {} of `difference`.
template <class Test>
void note_nodes(Translation& work, Test test, Note note) {
  std::vector<std::string> names;
  for (const Node& node : work.site.nodes) {
    if (test(node)) names.push_back(node.name);
  }
  if (names.empty()) return;
  note.key.insert(note.key.begin(), {"nodes", names.front()});
  note.difference = fmt::format(fmt::runtime(note.difference), compress_hostlist(names));
  work.notes.push_back(std::move(note));
}

void translate_nodes(Translation& work) {
  note_nodes(work, takes_no_jobs,
             {Topic::node_role,
              {"role"},
              "Slurm lists only nodes that take jobs, so slurm.conf leaves out {}.",
              "Install Slurm's commands, slurm.conf and the MUNGE key there, and no slurmd."});
  note_nodes(work, [](const Node& node) { return node.trusted; },
             {Topic::node_trust,
              {"trusted"},
              "Slurm trusts root on every host that has the MUNGE key, and not only on {}.",
              "Give nobody root on any of those hosts who may not administer the cluster."});
  std::erase_if(work.site.nodes, takes_no_jobs);
  note_nodes(work, lacks_devices,
             {Topic::gpu_devices,
              {"gpus"},
              "Slurm needs a device file for each GPU. None is declared for {}, so gres.conf assumes "
              "/dev/nvidia0 and up.",
              "If they are others, set gpu_devices and export again."});
  for (Node& node : work.site.nodes) {
    while (lacks_devices(node))
      node.gpu_devices.push_back(fmt::format("/dev/nvidia{}", node.gpu_devices.size()));
  }
}

std::string add_switch(Site& site, Switch added) {
  while (named(site.switches, added.name) != nullptr) added.name += '_';
  site.switches.push_back(std::move(added));
  return site.switches.back().name;
}

// Of nodes that Slurm does not know, and then of switches with nothing beneath them.
void prune(Site& site) {
  std::set<std::string> kept;
  for (const Node& node : site.nodes) kept.insert(node.name);
  for (Switch& each : site.switches)
    std::erase_if(each.nodes, [&](const std::string& name) { return !kept.contains(name); });
  const auto is_bare = [](const Switch& each) { return each.nodes.empty() && each.switches.empty(); };
  while (std::erase_if(site.switches, is_bare) > 0) {
    kept.clear();
    for (const Switch& each : site.switches) kept.insert(each.name);
    for (Switch& each : site.switches)
      std::erase_if(each.switches, [&](const std::string& name) { return !kept.contains(name); });
  }
}

// Slurm's switch has nodes or switches, and never both.
void split_mixed(Site& site, std::vector<std::string>& added) {
  for (std::size_t at = 0; at < site.switches.size(); ++at) {
    Switch& mixed = site.switches[at];
    if (mixed.nodes.empty() || mixed.switches.empty()) continue;
    added.push_back(add_switch(site, {mixed.name + "-nodes", std::exchange(mixed.nodes, {})}));
    site.switches[at].switches.push_back(added.back());
  }
}

void plug_in_the_rest(Site& site, std::vector<std::string>& added) {
  std::set<std::string> plugged;
  for (const Switch& each : site.switches) plugged.insert(each.nodes.begin(), each.nodes.end());
  Switch rest{.name = "other-nodes"};
  for (const Node& node : site.nodes) {
    if (!plugged.contains(node.name)) rest.nodes.push_back(node.name);
  }
  if (!rest.nodes.empty()) added.push_back(add_switch(site, std::move(rest)));
}

// Under Slurm no job spans two trees.
void join_shared_trees(Site& site, std::vector<std::string>& added) {
  std::map<std::string, std::string> parents;
  for (const Switch& each : site.switches) {
    for (const std::string& name : each.switches) parents[name] = each.name;
  }
  std::map<std::string, std::string> tree_of;
  Switch top{.name = "all-nodes"};
  for (const Switch& each : site.switches) {
    std::string tree = each.name;
    while (parents.contains(tree)) tree = parents.at(tree);
    if (tree == each.name) top.switches.push_back(tree);
    for (const std::string& node : each.nodes) tree_of[node] = tree;
  }
  const auto spans_trees = [&](const Partition& partition) {
    return std::ranges::any_of(partition.nodes, [&](const std::string& node) {
      return tree_of.at(node) != tree_of.at(partition.nodes.front());
    });
  };
  if (std::ranges::any_of(site.partitions, spans_trees)) added.push_back(add_switch(site, std::move(top)));
}

}  // namespace

void translate_machines(Translation& work) {
  translate_nodes(work);
  prune(work.site);
  if (work.site.switches.empty()) return;
  std::vector<std::string> added;
  split_mixed(work.site, added);
  plug_in_the_rest(work.site, added);
  join_shared_trees(work.site, added);
  if (added.empty()) return;
  work.notes.push_back(
      {Topic::switches,
       {"switches"},
       fmt::format(
           "Slurm needs every node on a switch that has only nodes, and lets no job span two trees. So "
           "topology.conf also has {}.",
           some_of(added)),
       "Nothing needs doing, unless you would rather name the real switches."});
}

}  // namespace allot::slurm::exporting
