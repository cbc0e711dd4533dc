// Gives an environment one CPU type's module tree, whichever it came with.
#pragma once

#include "host/lmod/session.h"
#include "model/hosts/modules.h"

namespace allot::host::lmod {

// Names the tree that an environment has been given. Lmod does not have it while it changes trees.
inline constexpr std::string_view kTreeVariable = "ALLOT_MODULE_TREE";

struct Settled {
  std::string from;                  // the tree that it had instead; empty if there was none
  std::vector<std::string> missing;  // modules that were loaded, and that the new tree does not have
  std::vector<std::string> stuck;    // those whose files are not on this host, so that their settings stay
};

// Modules that were loaded beside another tree are unloaded, and loaded again from this one. Lmod is run only
// if there are such. Folders of the user's own stay on MODULEPATH. After a failure the session is unusable.
[[nodiscard]] Result<Settled> settle(Session& session, const Modules& modules, const ModuleTree& tree);

}  // namespace allot::host::lmod
