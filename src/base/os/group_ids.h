// The groups that the host's directory gives a user.
#pragma once

#include <sys/types.h>

#include <vector>

namespace allot {

// With `primary` among them. It may wait for a directory service.
[[nodiscard]] std::vector<gid_t> group_ids_of(const char* user, gid_t primary);

}  // namespace allot
