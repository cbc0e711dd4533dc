// Lists of names in which each is to count once.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace allot {

// Keeps the first of each name, in their order.
inline void drop_repeats(std::vector<std::string>& names) {
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
}

}  // namespace allot
