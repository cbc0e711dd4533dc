// Removes a tree that a user has filled, with rights that the user lacks.
#pragma once

#include <string>

#include "base/result.h"

namespace allot::host {

// Removes `name` from the open folder `parent`, with all that is beneath it. That it is missing is no
// failure.
//
// It follows no link and enters no mount, not even another of the same file system. It holds two descriptors
// at any depth. What it cannot remove it leaves, with the folders above that; the failure names the first.
[[nodiscard]] Result<> remove_tree(int parent, const std::string& name);

}  // namespace allot::host
