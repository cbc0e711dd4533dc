// Makes the site that is in force from what is declared and what commands have changed.
#pragma once

#include "model/site/amendment.h"

namespace allot::core {

// Never fails, since a new site file must be able to replace one that the amendments were made for: the file
// wins, and what refers to a node or an account that has gone does without it.
// `retired` are nodes that the site has lost while jobs still run there. They are in no partition.
[[nodiscard]] Site site_of(const SiteSource& source, const std::vector<Node>& retired);

// The object that it is about. Accounts and QOS are named in lower case.
[[nodiscard]] ObjectName name_of(const Amendment& amendment);

}  // namespace allot::core
