// What a site has to give.
#pragma once

#include "model/site/site.h"

namespace allot::cli::sreport {

// Every resource that the site has, but for nodes: what -T ALL stands for.
[[nodiscard]] std::vector<Resource> resources_of(const Site& site);

// Of one node, or of all and the licences. Only compute nodes have any. As in Slurm, a node's billing is that
// of the partition which bills the whole of it highest.
[[nodiscard]] double capacity(const Site& site, const Node& node, const Resource& resource);
[[nodiscard]] double capacity(const Site& site, const Resource& resource);

}  // namespace allot::cli::sreport
