// A converted site in the keys of the site file. What is at its default is left out, and so is what Slurm has
// no word for: roles, variables, exceptions, groups as members, and the like.
#pragma once

#include "model/site/site.h"
#include "slurm/import/write/document.h"

namespace allot::slurm {

[[nodiscard]] std::vector<Section> lay_out(const Site& site);

// Moves what all partitions have in common to [partition_defaults].
void gather_partition_defaults(std::vector<Section>& sections);

}  // namespace allot::slurm
