// [ssh]: a user may log in to a compute node only while they have a job there.
#pragma once

#include <string>
#include <vector>

namespace allot {

struct SshRule {
  std::vector<std::string> exempt_users;  // besides the administrators
  std::vector<std::string> exempt_groups;

  static void fields(auto& s, auto& f) { f(1, s.exempt_users)(2, s.exempt_groups); }
};

}  // namespace allot
