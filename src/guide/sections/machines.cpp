// What the compute nodes are, and how a job chooses among them.
#include <fmt/core.h>

#include <set>

#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

constexpr std::size_t kMostGpuExamples = 3;
constexpr std::size_t kMostSwitchesInChoice = 4;

using Kinds = std::vector<const NodeKind*>;
using Features = std::map<std::string, Kinds>;

std::string clock_text(std::uint32_t mhz) { return fmt::format("{:g} GHz", mhz / 1000.0); }

Text gpus_text(const Node& node) {
  std::map<std::string, std::size_t> counts;
  for (const std::string& model : node.gpus) ++counts[model];
  Texts models;
  for (const auto& [model, count] : counts)
    models.push_back(joined({std::to_string(count), name(model)}, " × "));
  return joined(models, ", ");
}

Text features_text(const Names& features) {
  Texts names;
  for (const std::string& each : features) names.push_back(name(each));
  return joined(names, ", ");
}

Texts row_of(const NodeKind& kind, bool counts_threads) {
  const Node& node = *kind.node;
  const bool has_more = node.installed_memory_mib > node.memory_mib;
  return {hosts_text(kind.names),
          std::to_string(kind.names.size()),
          std::to_string(node.cores()),
          counts_threads ? std::to_string(node.cpus()) : "",
          size_text(node.memory_mib),
          has_more ? size_text(*node.installed_memory_mib) : "",
          node.clock_mhz ? clock_text(*node.clock_mhz) : "",
          gpus_text(node),
          node.tmp_disk_mib > 0 ? size_text(node.tmp_disk_mib) : "",
          features_text(node.features),
          node.description};
}

// The most numerous, in the site's order.
Kinds shown_kinds(const Survey& survey) {
  Kinds kinds;
  for (const NodeKind& each : survey.compute_kinds) kinds.push_back(&each);
  std::ranges::stable_sort(kinds, std::greater{}, [](const NodeKind* each) { return each->names.size(); });
  kinds.resize(std::min(kinds.size(), kMostRows));
  std::ranges::sort(kinds);
  return kinds;
}

Features features_of(const Survey& survey) {
  Features features;
  for (const NodeKind& kind : survey.compute_kinds) {
    for (const std::string& each : kind.node->features) features[each].push_back(&kind);
  }
  return features;
}

// With all of these.
Wish with_features(const Survey& survey, const Names& features) {
  const auto has_them = [&](const Node& node) {
    return std::ranges::all_of(features, [&](const std::string& each) {
      return can_be_typed(each) && core::lists(node.features, each);
    });
  };
  return {.partitions = survey.partitions_with(has_them),
          .edit = [features](JobRequest& request) { request.resources.constraint = join(features, "&"); }};
}

void add_clocks(Section& section, const Survey& survey, Examples& examples) {
  std::set<std::uint32_t> clocks;
  for (const NodeKind& each : survey.compute_kinds) {
    if (each.node->clock_mhz) clocks.insert(*each.node->clock_mhz);
  }
  if (clocks.empty()) return;
  const std::uint32_t fastest = *clocks.rbegin();
  section.add(
      say("A serial program uses one core, and may be slower here than on your desktop: the cores run at {}.",
          {clocks.size() > 1 ? clock_text(*clocks.begin()) + " to " + clock_text(fastest)
                             : clock_text(fastest)}));
  if (clocks.size() < 2) return;
  for (const auto& [feature, kinds] : features_of(survey)) {
    if (!std::ranges::all_of(kinds, [&](const NodeKind* each) { return each->node->clock_mhz == fastest; }))
      continue;
    return examples.show(section, "To get the highest clock rate",
                         examples.sbatch(with_features(survey, {feature})));
  }
}

void add_gpus(Section& section, const Survey& survey, Examples& examples) {
  std::set<std::string> models;
  for (const NodeKind& each : survey.compute_kinds)
    models.insert(each.node->gpus.begin(), each.node->gpus.end());
  if (models.empty()) return;
  examples.show(section, "A job has a GPU only if it asks for one", examples.sbatch(with_gpu(survey, "")));
  if (models.size() < 2) return;
  models.erase("");
  std::size_t tried = 0;
  for (const std::string& model : models) {
    if (++tried > kMostGpuExamples) break;
    examples.show(section, say("To get model {}", {name(model)}), examples.sbatch(with_gpu(survey, model)));
  }
}

Text on_usable_memory(const Survey& survey) {
  const auto kind = std::ranges::find_if(survey.compute_kinds, [](const NodeKind& each) {
    return each.node->installed_memory_mib > each.node->memory_mib;
  });
  if (kind == survey.compute_kinds.end()) return {};
  return say(
      "The system keeps some of the installed memory, so ask for no more than is usable. "
      "`scontrol show nodes {}` gives that as `mem=`.",
      {shell_word(kind->node->name)});
}

Text on_power(const PowerPolicy& power) {
  if (!power.saves_power()) return {};
  return say(
      "A node that has been idle for {} is powered off, and on again when a job needs it. That job waits "
      "about {} for the boot.",
      {length_text(power.idle_time), length_text(power.boot_time)});
}

Texts row_of(const Survey& survey, const std::string& feature, const Kinds& kinds) {
  Names nodes;
  for (const NodeKind* each : kinds) nodes.insert(nodes.end(), each->names.begin(), each->names.end());
  const auto has_it = [&](const Node& node) { return core::lists(node.features, feature); };
  return {name(feature), nodes.size() == survey.compute_nodes ? "all" : hosts_text(nodes),
          survey.site().partitions.size() > 1 ? some_of(names_of(survey.partitions_with(has_it))) : Text{}};
}

// Two of one kind of node, neither of which every node has.
Names telling_features(const Survey& survey, const Features& features) {
  Names best;
  for (const NodeKind& kind : survey.compute_kinds) {
    Names own = kind.node->features;
    std::erase_if(own, [&](const std::string& each) {
      return features.at(each).size() == survey.compute_kinds.size();
    });
    if (own.size() > best.size()) best = std::move(own);
    if (best.size() >= 2) return {best[0], best[1]};
  }
  return best;
}

void add_features(Section& section, const Survey& survey, const Features& features, Examples& examples) {
  if (features.empty()) return;
  section.add(
      say("A feature is a label on some nodes. `--constraint` keeps a job to those; it works with `sbatch`, "
          "`srun` and `salloc`, and after `#SBATCH`. A combination that no node has is refused."));
  Table table{{"Feature", "Nodes", "Partitions"}};
  for (const auto& [feature, kinds] : features) {
    if (table.rows.size() < kMostRows) table.rows.push_back(row_of(survey, feature, kinds));
  }
  add_first_rows(section, std::move(table), features.size(), "sinfo -o '%N %f'");
  const Names telling = telling_features(survey, features);
  if (telling.empty()) return;
  examples.show(section, "To ask for one", examples.sbatch(with_features(survey, {telling.front()})));
  if (telling.size() > 1)
    examples.show(section, say("`&` means both, and `|` either"),
                  examples.sbatch(with_features(survey, telling)));
}

// The switch at the top of each one's tree.
std::map<std::string_view, std::string_view> tops_of(const std::vector<Switch>& switches) {
  constexpr int kDeepest = 64;
  std::map<std::string_view, std::string_view> above;
  for (const Switch& upper : switches) {
    for (const std::string& lower : upper.switches) above.emplace(lower, upper.name);
  }
  std::map<std::string_view, std::string_view> tops;
  for (const Switch& each : switches) {
    std::string_view top = each.name;
    for (int depth = 0; depth < kDeepest && above.contains(top); ++depth) top = above.at(top);
    tops.emplace(each.name, top);
  }
  return tops;
}

// Where switches are features too, a job can wait for one without a limit.
void add_choice_of_switches(Section& section, const Survey& survey, const Names& choice, Examples& examples) {
  if (choice.size() < 2 || choice.size() > kMostSwitchesInChoice) return;
  Wish wish = on_two_nodes();
  wish.partitions = with_features(survey, {choice.front()}).partitions;
  wish.edit = [&, widen = wish.edit](JobRequest& request) {
    widen(request);
    request.resources.constraint = '[' + join(choice, "|") + ']';
  };
  examples.show(section, "To have all nodes on any one of these, however long that takes",
                examples.sbatch(wish));
}

void add_switches(Section& section, const Survey& survey, const Features& features, Examples& examples) {
  const std::vector<Switch>& switches = survey.site().switches;
  const auto tops = tops_of(switches);
  std::set<std::string_view> networks;
  for (const auto& [each, top] : tops) networks.insert(top);
  Table table{{"Switch", "Nodes", "Network"}};
  std::size_t leaves = 0;
  Names choice;
  for (const Switch& each : switches) {
    if (each.nodes.empty() || ++leaves > kMostRows) continue;
    const std::string_view top = tops.at(each.name);
    table.rows.push_back({name(each.name), hosts_text(each.nodes), networks.size() > 1 ? name(top) : Text{}});
    if (features.contains(each.name) && can_be_typed(each.name) &&
        (choice.empty() || tops.at(choice.front()) == top))
      choice.push_back(each.name);
  }
  if (leaves < 2) return;
  section.add(say(
      "Nodes on one switch talk to each other fastest, so a job gets as few switches as the free nodes "
      "allow.{}",
      {networks.size() > 1 ? fmt::format(" The switches form {} separate networks.", networks.size()) : ""}));
  add_first_rows(section, std::move(table), leaves, "scontrol show topology");
  Wish wish = on_two_nodes();
  wish.edit = [widen = wish.edit](JobRequest& request) {
    widen(request);
    request.resources.switches = 1;
  };
  examples.show(section, "To wait a while for nodes on one switch", examples.sbatch(wish));
  add_choice_of_switches(section, survey, choice, examples);
}

}  // namespace

Section hardware(const Survey& survey, Examples& examples) {
  Section section{"Hardware"};
  if (survey.compute_kinds.empty()) return section;
  const bool has_threads = std::ranges::any_of(
      survey.compute_kinds, [](const NodeKind& each) { return each.node->threads_per_core > 1; });
  const Text on_memory = on_usable_memory(survey);
  section.add(say(
      "The figures are for one node. {}",
      {has_threads ? "In a job's options a CPU is one thread of a core, and a job always gets whole cores."
                   : "In a job's options a CPU is one core."}));
  Table table{{"Nodes", "Count", "Cores", "CPUs", on_memory.empty() ? "Memory" : "Usable memory", "Installed",
               "Clock", "GPUs", "Local disk", "Features", "Notes"}};
  for (const NodeKind* each : shown_kinds(survey)) table.rows.push_back(row_of(*each, has_threads));
  add_first_rows(section, std::move(table), survey.compute_kinds.size(), "sinfo -e -o '%N %c %m %G %f'");
  section.add(on_memory);
  section.add(on_power(survey.site().power));
  add_clocks(section, survey, examples);
  add_gpus(section, survey, examples);
  Partitions shared = survey.partitions_with([](const Node& node) { return node.cores() > 1; });
  std::erase_if(shared, [](const Partition* each) { return each->exclusive; });
  examples.show(section, "Jobs share nodes, and each has its own cores. To have a whole node",
                examples.sbatch({.partitions = shared,
                                 .memory_mib = 0,
                                 .is_memory_fixed = true,
                                 .edit = [](JobRequest& request) { request.resources.exclusive = true; }}));
  return section;
}

Section features_and_switches(const Survey& survey, Examples& examples) {
  const Features features = features_of(survey);
  Section section;
  add_features(section, survey, features, examples);
  const std::size_t of_features = section.blocks.size();
  add_switches(section, survey, features, examples);
  const char* with_features = section.blocks.size() > of_features ? "Features and switches" : "Features";
  section.title = of_features > 0 ? with_features : "Switches";
  return section;
}

}  // namespace allot::guide
