// Writes a host that has joined into the site file.
#pragma once

#include "base/result.h"
#include "model/site/cluster.h"

namespace allot::site {

// Whether a host can have that name both in the site file and in a certificate.
[[nodiscard]] Result<> check_host_name(const std::string& name);

// A [[nodes]] table with the node's name, role and hardware, and never more: the rest may be a stranger's.
[[nodiscard]] Result<std::string> entry_for(const Node& node);

// Adds that at the end of the file, unless it declares the name already. A file that has a mistake, or would
// then have one, is left as it is.
[[nodiscard]] Result<> append_node(const std::string& path, const Node& node);

}  // namespace allot::site
