#include "base/os/group_ids.h"

#include <grp.h>

#include <algorithm>

namespace allot {

std::vector<gid_t> group_ids_of(const char* user, gid_t primary) {
  std::vector<gid_t> groups(64);
  auto count = static_cast<int>(groups.size());
  while (::getgrouplist(user, primary, groups.data(), &count) < 0) {
    groups.resize(std::max(static_cast<std::size_t>(count), groups.size() * 2));
    count = static_cast<int>(groups.size());
  }
  groups.resize(static_cast<std::size_t>(count));
  return groups;
}

}  // namespace allot
