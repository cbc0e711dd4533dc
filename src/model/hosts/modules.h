// [modules]: the site's Lmod, and the module tree of each CPU type.
#pragma once

#include <string>

namespace allot {

struct Modules {
  std::string lmod;  // where it is installed

  static void fields(auto& s, auto& f) { f(1, s.lmod); }
};

}  // namespace allot
