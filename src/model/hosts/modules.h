// [modules]: the site's Lmod, and the module tree of each CPU type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot {

struct Node;
struct Site;

struct ModuleTree {
  std::string name;
  std::vector<std::string> paths;     // as they go on MODULEPATH
  std::vector<std::string> features;  // it is for the nodes that have one of these,
  std::vector<std::string> nodes;     // and for these

  [[nodiscard]] bool serves(const Node& node) const;
  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.paths)(3, s.features)(4, s.nodes); }
};

struct Modules {
  std::string lmod;                 // the folder that has its libexec and init
  std::vector<std::string> common;  // on every node's MODULEPATH, after its tree
  std::vector<ModuleTree> trees;    // never empty: a site with only `common` has one that serves every node

  // Null if it has none, or several.
  [[nodiscard]] const ModuleTree* tree_of(const Node& node) const;
  [[nodiscard]] std::vector<std::string> path_of(const ModuleTree& tree) const;
  static void fields(auto& s, auto& f) { f(1, s.lmod)(2, s.common)(3, s.trees); }
};

// Makes absolute the paths that the file gives from its own folder. Requires: Site::file is set.
void anchor_modules(Site& site);

inline constexpr std::size_t kModulesPerRun = 256;
inline constexpr std::size_t kModuleNameBytes = 128;

// Adds those that are new, within the limits above, and safe for a terminal.
void record_modules(std::vector<std::string>& record, const std::vector<std::string>& loaded);

}  // namespace allot
