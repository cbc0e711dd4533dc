#include "model/hosts/modules.h"

#include <algorithm>

#include "base/among.h"
#include "base/text/strings.h"
#include "model/hosts/rules.h"

namespace allot {
namespace {

// The folder has no link in it, so each ".." at the path's start leads to its parent.
void anchor(std::string& path, std::string_view folder) {
  if (path.starts_with('/')) return;
  std::string whole{folder};
  for (const std::string_view part : split(path, '/')) {
    if (part == "..") whole.resize(whole.empty() ? 0 : whole.rfind('/'));
    if (part != ".." && part != ".") whole.append("/").append(part);
  }
  path = whole.empty() ? "/" : whole;
}

}  // namespace

bool ModuleTree::serves(const Node& node) const {
  return (features.empty() && nodes.empty()) || is_among(node.name, nodes) ||
         std::ranges::any_of(features,
                             [&](const std::string& each) { return is_among(each, node.features); });
}

const ModuleTree* Modules::tree_of(const Node& node) const {
  const auto serves = [&](const ModuleTree& tree) { return tree.serves(node); };
  return std::ranges::count_if(trees, serves) == 1 ? &*std::ranges::find_if(trees, serves) : nullptr;
}

std::vector<std::string> Modules::path_of(const ModuleTree& tree) const {
  std::vector<std::string> path = tree.paths;
  path.insert(path.end(), common.begin(), common.end());
  return path;
}

void anchor_modules(Site& site) {
  if (!host_rules_of(site).modules || !site.file.starts_with('/')) return;
  HostRules rules = *site.host_rules;
  const std::string folder = site.file.substr(0, site.file.rfind('/'));
  for (std::string& path : rules.modules->common) anchor(path, folder);
  for (ModuleTree& tree : rules.modules->trees) {
    for (std::string& path : tree.paths) anchor(path, folder);
  }
  site.host_rules = std::make_shared<const HostRules>(std::move(rules));
}

void record_modules(std::vector<std::string>& record, const std::vector<std::string>& loaded) {
  for (std::size_t at = 0; at < std::min(loaded.size(), kModulesPerRun); ++at) {
    if (record.size() >= kModulesPerRun) return;
    std::string name = printable(std::string_view{loaded[at]}.substr(0, kModuleNameBytes));
    // Lists of them are parted by these.
    std::ranges::replace_if(name, [](char c) { return c == ',' || c == '|' || c == ' '; }, '?');
    if (!name.empty() && !is_among(name, record)) record.push_back(std::move(name));
  }
}

}  // namespace allot
