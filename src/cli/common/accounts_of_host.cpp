#include "cli/common/accounts_of_host.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <map>

#include "base/text/strings.h"

namespace allot::cli {

const std::string& user_name(UserId user) {
  static std::map<UserId, std::string> known;
  const auto [entry, is_new] = known.try_emplace(user);
  if (is_new) {
    const passwd* found = ::getpwuid(number(user));
    entry->second = found != nullptr ? found->pw_name : std::to_string(number(user));
  }
  return entry->second;
}

const std::string& group_name(GroupId group) {
  static std::map<GroupId, std::string> known;
  const auto [entry, is_new] = known.try_emplace(group);
  if (is_new) {
    const auto* found = ::getgrgid(number(group));
    entry->second = found != nullptr ? found->gr_name : std::to_string(number(group));
  }
  return entry->second;
}

std::optional<UserId> find_user(std::string_view name) {
  if (const passwd* found = ::getpwnam(std::string(name).c_str())) return UserId{found->pw_uid};
  if (const auto id = parse_u32(name)) return UserId{*id};
  return std::nullopt;
}

std::optional<GroupId> find_group(std::string_view name) {
  if (const auto* found = ::getgrnam(std::string(name).c_str())) return GroupId{found->gr_gid};
  if (const auto id = parse_u32(name)) return GroupId{*id};
  return std::nullopt;
}

UserId calling_user() { return UserId{::geteuid()}; }

}  // namespace allot::cli
