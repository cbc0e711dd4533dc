// What Lmod has said of the site's module trees, and which nodes have which. Pure.
#pragma once

#include <map>
#include <set>

#include "model/hosts/modules.h"
#include "model/job/request.h"
#include "model/site/site.h"

namespace allot::advice {

// One way to load one version of a program.
struct ModuleOffer {
  std::string name;                    // "SciPy-bundle"
  std::string full_name;               // "SciPy-bundle/2023.07"
  std::vector<std::string> toolchain;  // what must be loaded first, in order
  std::string description;
  std::string rank;        // Lmod's: that of the version which it prefers sorts last
  std::string part_of;     // for an extension such as numpy: the module to load for it
  bool is_hidden = false;  // it is not listed, and only its full name loads it

  // Whether `module load WORD` could mean it.
  [[nodiscard]] bool answers_to(std::string_view word) const;
  [[nodiscard]] std::string load_line() const;
};

using TreeNames = std::set<std::string>;

struct ModuleLibrary {
  std::map<std::string, std::vector<ModuleOffer>> trees;

  // Of those that are not hidden, in order whatever their case.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] TreeNames trees_with(std::string_view word) const;
};

// The names that someone who asks for `word` would see: it alone if there is such, in any case or after a
// category such as "lang/"; else those that it is a part of.
[[nodiscard]] std::vector<std::string> names_like(std::string_view word,
                                                  const std::vector<std::string>& names);
// The one that it is likely to stand for.
[[nodiscard]] std::optional<std::string> name_meant(std::string_view word,
                                                    const std::vector<std::string>& names);

// Some nodes, parted by whether they have one of some trees.
struct Reach {
  std::vector<std::string> having;
  std::vector<std::string> lacking;
  std::string option;  // of sbatch, which keeps a job to the first; empty unless there are both
};
[[nodiscard]] Reach reach_of(const TreeNames& trees, const std::vector<const Node*>& nodes,
                             const Modules& modules);

[[nodiscard]] std::vector<const Node*> nodes_of(const Partition& partition, const Site& site);
// Those that a job could be given. `request` is as it was admitted.
[[nodiscard]] std::vector<const Node*> nodes_for(const JobRequest& request, const Site& site);

}  // namespace allot::advice
