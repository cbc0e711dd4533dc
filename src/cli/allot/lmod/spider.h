// Asks Lmod's spider what the site's trees hold. It runs as the caller, on this host.
#pragma once

#include "advice/modules/library.h"
#include "base/result.h"

namespace allot::cli::lmod {

// Those that some compute node has. These three require that the site has [modules].
[[nodiscard]] std::vector<const ModuleTree*> trees_in_use(const Site& site);

// Says what this host lacks for a question about that tree.
[[nodiscard]] Result<> require_here(const Modules& modules, const ModuleTree& tree);

// Of every tree in use. Lmod's caches are used as `module spider` uses them, and none is written.
[[nodiscard]] Result<advice::ModuleLibrary> read_library(const Site& site);

}  // namespace allot::cli::lmod
