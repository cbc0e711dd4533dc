#include "advice/modules/library.h"

#include "base/text/hostlist.h"
#include "base/text/shell.h"
#include "base/text/strings.h"
#include "core/fit/demand.h"

namespace allot::advice {
namespace {

using Names = std::vector<std::string>;

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('/') + 1); }

Names those_that(Names names, const auto& fit) {
  std::erase_if(names, [&](const std::string& name) { return !fit(name); });
  return names;
}

// The features by which the nodes have their trees. Nothing if one has its tree by name.
std::optional<std::set<std::string>> features_of(const std::vector<const Node*>& nodes,
                                                 const Modules& modules) {
  std::set<std::string> features;
  for (const Node* node : nodes) {
    const auto found = std::ranges::find_first_of(node->features, modules.tree_of(*node)->features);
    if (found == node->features.end()) return std::nullopt;
    features.insert(*found);
  }
  return features;
}

bool could_run_on(const Node& node, const core::Demand& demand) {
  const auto& alternatives = demand.constraint().alternatives;
  const auto passes = [&](const core::FeatureTest& test) { return test.passes(node.features); };
  return demand.suits(node) && demand.most(node, core::capacity(node)) &&
         (alternatives.empty() || std::ranges::any_of(alternatives, passes));
}

}  // namespace

bool ModuleOffer::answers_to(std::string_view word) const {
  if (is_hidden) return word == full_name;
  if (word == name || word == full_name) return true;
  // Lmod takes "GCC/12" for the best of 12.*.
  return word.size() > name.size() && full_name.starts_with(word) &&
         std::string_view{".-/"}.find(full_name[word.size()]) != std::string_view::npos;
}

std::string ModuleOffer::load_line() const {
  std::string line = "module load";
  for (const std::string& each : toolchain) line += ' ' + shell_word(each);
  return line + ' ' + shell_word(part_of.empty() ? full_name : part_of);
}

Names ModuleLibrary::names() const {
  std::set<std::pair<std::string, std::string>> sorted;
  for (const auto& [tree, offers] : trees) {
    for (const ModuleOffer& offer : offers) {
      if (!offer.is_hidden) sorted.emplace(to_lower(offer.name), offer.name);
    }
  }
  Names all;
  all.reserve(sorted.size());
  for (const auto& [folded, name] : sorted) all.push_back(name);
  return all;
}

TreeNames ModuleLibrary::trees_with(std::string_view word) const {
  TreeNames having;
  for (const auto& [tree, offers] : trees) {
    if (std::ranges::any_of(offers, [&](const ModuleOffer& offer) { return offer.answers_to(word); }))
      having.insert(tree);
  }
  return having;
}

Names names_like(std::string_view word, const Names& names) {
  if (std::ranges::count(names, word) > 0) return {std::string(word)};
  Names same = those_that(names, [&](std::string_view name) {
    return equals_ignoring_case(name, word) || equals_ignoring_case(last_part(name), word);
  });
  if (!same.empty()) return same;
  return those_that(names, [part = to_lower(word)](std::string_view name) {
    return to_lower(name).find(part) != std::string::npos;
  });
}

std::optional<std::string> name_meant(std::string_view word, const Names& names) {
  constexpr std::size_t kShortestPart = 4;
  const Names like = names_like(word, names);
  if (!like.empty() && equals_ignoring_case(last_part(like.front()), last_part(word))) return like.front();
  std::vector<std::string_view> parts;
  parts.reserve(names.size());
  for (const std::string& name : names) parts.push_back(last_part(name));
  if (const auto closest = closest_word(last_part(word), parts))
    return names.at(static_cast<std::size_t>(std::ranges::find(parts, *closest) - parts.begin()));
  return like.size() == 1 && word.size() >= kShortestPart ? std::optional{like.front()} : std::nullopt;
}

Reach reach_of(const TreeNames& trees, const std::vector<const Node*>& nodes, const Modules& modules) {
  Reach reach;
  std::vector<const Node*> having;
  for (const Node* node : nodes) {
    const ModuleTree* tree = modules.tree_of(*node);
    if (tree == nullptr) continue;  // it takes no jobs
    (trees.contains(tree->name) ? reach.having : reach.lacking).push_back(node->name);
    if (trees.contains(tree->name)) having.push_back(node);
  }
  if (reach.having.empty() || reach.lacking.empty()) return reach;
  const auto features = features_of(having, modules);
  reach.option = features ? "--constraint=" + shell_word(join({features->begin(), features->end()}, "|"))
                          : "--exclude=" + shell_word(compress_hostlist(reach.lacking));
  return reach;
}

std::vector<const Node*> nodes_of(const Partition& partition, const Site& site) {
  const std::set<std::string_view> names{partition.nodes.begin(), partition.nodes.end()};
  std::vector<const Node*> nodes;
  for (const Node& node : site.nodes) {
    if (names.contains(node.name)) nodes.push_back(&node);
  }
  return nodes;
}

std::vector<const Node*> nodes_for(const JobRequest& request, const Site& site) {
  const core::Demand demand{request.resources, {}};
  const Names& required = request.resources.required_nodes;
  std::set<std::string_view> names;
  for (const Partition& partition : site.partitions) {
    if (std::ranges::count(request.partitions, partition.name) > 0)
      names.insert(partition.nodes.begin(), partition.nodes.end());
  }
  if (required.size() >= demand.min_nodes()) names = {required.begin(), required.end()};
  std::vector<const Node*> nodes;
  for (const Node& node : site.nodes) {
    if (names.contains(node.name) && could_run_on(node, demand)) nodes.push_back(&node);
  }
  return nodes;
}

}  // namespace allot::advice
