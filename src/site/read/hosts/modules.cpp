// [modules] and [modules.trees.NAME].
#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/read/hosts/parts.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

constexpr std::string_view kUsualLmod = "/usr/share/lmod/lmod";
constexpr std::size_t kMostTrees = 32;
constexpr std::size_t kMostPaths = 16;

// $LMOD_CMD and $LMOD_DIR are easier to come by than $LMOD_PKG.
Parsed<std::string> lmod_folder(std::string_view text) {
  return absolute_path(text).map([](std::string path) {
    for (const std::string_view inside : {"/libexec/lmod", "/libexec"}) {
      if (path.ends_with(inside)) path.resize(path.size() - inside.size());
    }
    return path;
  });
}

// One that is relative stays so: see anchor_modules().
Parsed<std::string> module_folder(std::string_view text) {
  text = trim(text);
  if (text.empty()) return mistake("the path is empty", "name a folder of module files");
  if (text.starts_with('~') || text.find('$') != std::string_view::npos)
    return mistake("no ~ or variable is expanded here", "write the path out");
  if (text.starts_with('/')) return absolute_path(text);
  std::string upwards = ".";
  for (; text.starts_with("../"); text.remove_prefix(3)) upwards += "/..";
  if (upwards.size() > bounds::kNameBytes) return mistake("the path has too many ..", "begin it with /");
  return absolute_path('/' + std::string(text)).map([&](const std::string& rest) { return upwards + rest; });
}

// A list, or one text with colons as MODULEPATH has them.
void read_folders(Section& section, std::string_view key, std::vector<std::string>& folders) {
  const Value* given = section.find(key);
  if (given == nullptr) return;
  bool any = false;
  section.each_item(*given, [&](const Value& item) {
    if (item.kind != Value::Kind::string) {
      any = true;
      return section.refuse(item, {"this is not a path", "put it in quotes"});
    }
    for (const std::string_view piece : split(item.text, ':')) {
      any = true;
      auto folder = module_folder(piece);
      if (folder) folders.push_back(std::move(*folder));
      if (!folder) section.refuse(item, folder.error());
    }
  });
  drop_repeats(folders);
  if (!any) section.refuse(*given, {"it names no folder", "name one that goes on MODULEPATH"});
  if (folders.size() > kMostPaths)
    section.refuse(*given, {fmt::format("there are more than {} folders", kMostPaths), "name fewer"});
}

void check_features(Section& section, const ModuleTree& tree) {
  Draft& draft = section.draft();
  std::set<std::string_view> known;
  for (const Node& node : draft.site.nodes) known.insert(node.features.begin(), node.features.end());
  for (const std::string& feature : tree.features) {
    if (draft.nodes_in_doubt || known.contains(feature)) continue;
    const auto closest = closest_word(feature, {known.begin(), known.end()});
    draft.findings.warning(
        section.place("features"), "no node has the feature " + in_quotes(feature),
        closest ? "the closest is " + in_quotes(*closest) : "say whose tree this is, with features or nodes");
  }
}

ModuleTree read_tree(const std::string& name, Section& section) {
  ModuleTree tree{.name = name};
  read_folders(section, "path", tree.paths);
  section.require("path", fmt::format(R"(path = "/sw/{}/modules/Core")", name));
  section.read_names("features", tree.features, simple_name);
  read_node_list(section, "nodes", tree.nodes);
  if (tree.features.empty() && tree.nodes.empty()) tree.features = {name};
  if (!section.has("nodes") || section.has("features")) check_features(section, tree);
  return tree;
}

// A node that joins has no features yet, so one without a tree must not make the file unusable.
void check_each_node_has_one(Draft& draft, const Modules& modules) {
  std::map<std::vector<std::string>, std::vector<std::string>> nodes_by_trees;
  for (const Node& node : draft.site.nodes) {
    if (node.role != NodeRole::compute) continue;
    std::vector<std::string> trees;
    for (const ModuleTree& tree : modules.trees) {
      if (tree.serves(node)) trees.push_back(tree.name);
    }
    if (trees.size() != 1) nodes_by_trees[trees].push_back(node.name);
  }
  for (const auto& [trees, nodes] : nodes_by_trees) {
    const std::string which = in_quotes(compress_hostlist(nodes));
    if (trees.empty()) {
      draft.findings.warning(draft.place("modules"),
                             fmt::format("no module tree is for {}, which will be drained", which),
                             "give each compute node the feature of a tree, or add it to a tree's nodes");
    } else {
      draft.findings.error(draft.place("modules.trees." + trees[1]),
                           fmt::format("the trees {} and {} are both for {}", trees[0], trees[1], which),
                           "a node has one tree; put what all nodes share in common");
    }
  }
}

}  // namespace

void read_modules(Section& top, HostRules& rules) {
  top.read_table("modules", [&](Section& section) {
    Modules modules{.lmod = std::string(kUsualLmod)};
    section.read("lmod", modules.lmod, lmod_folder);
    read_folders(section, "common", modules.common);
    const bool was_sound = !section.draft().findings.any_error();
    section.read_named("trees", simple_name, kMostTrees, [&](const std::string& name, Section& tree) {
      modules.trees.push_back(read_tree(name, tree));
    });
    if (modules.trees.empty()) {
      if (was_sound && !section.draft().findings.any_error())
        section.require("common", R"(common = "/sw/modules", or a [modules.trees.NAME] for each CPU type)");
      modules.trees.push_back({.name = "common"});
    }
    if (!section.draft().findings.any_error()) check_each_node_has_one(section.draft(), modules);
    rules.modules = std::move(modules);
  });
}

}  // namespace allot::site
