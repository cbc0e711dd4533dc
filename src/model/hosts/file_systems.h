// [file_systems.NAME]: what is mounted where.
#pragma once

#include <string>
#include <vector>

namespace allot {

struct FileSystem {
  std::string name;
  std::string path;                // where it is mounted
  std::vector<std::string> nodes;  // that have it; empty in a NodeRules, which lists only the node's own

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.path)(3, s.nodes); }
};

}  // namespace allot
