// The names of this host's users and groups. Only commands look them up, since a look-up may go to LDAP and
// be slow; each answer is kept for the life of the process. For one thread only.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace allot::cli {

// The number as text, if it has no name here.
[[nodiscard]] const std::string& user_name(UserId user);
[[nodiscard]] const std::string& group_name(GroupId group);

// From a name, or else from a number. A number need not have a name: containers often run as such a user.
[[nodiscard]] std::optional<UserId> find_user(std::string_view name);
[[nodiscard]] std::optional<GroupId> find_group(std::string_view name);

// Whom the cluster takes this process for.
[[nodiscard]] UserId calling_user();

}  // namespace allot::cli
