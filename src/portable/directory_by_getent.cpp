// The C library's look-ups of users and groups, for a program that is linked statically.
//
// Such a program cannot load the host's NSS modules, and so would not find a user whom only LDAP or SSSD
// knows. These take the place of the library's own, and ask the host's getent.
#include <grp.h>
#include <pwd.h>

#include <cstdio>

#include "base/os/capture.h"

namespace {

using namespace allot;

constexpr CaptureLimits kLimits{Seconds{30}, 64 << 20};

// As with the library's own, the entry lasts until the next look-up.
template <class Entry>
Entry* look_up(const char* database, const std::string& key, Entry* (*parse)(FILE*)) {
  const Invocation getent{{"/usr/bin/getent", "--", database, key}, own_environment()};
  auto ran = capture({&getent, 1}, kLimits).front();
  if (!ran || ran->status != 0 || ran->out.empty()) return nullptr;
  FILE* line = ::fmemopen(ran->out.data(), ran->out.size(), "r");
  if (line == nullptr) return nullptr;
  Entry* entry = parse(line);
  std::fclose(line);
  return entry;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved names
extern "C" {
passwd* getpwuid(uid_t user) { return look_up("passwd", std::to_string(user), ::fgetpwent); }
passwd* getpwnam(const char* name) { return look_up("passwd", name, ::fgetpwent); }
group* getgrgid(gid_t id) { return look_up("group", std::to_string(id), ::fgetgrent); }
group* getgrnam(const char* name) { return look_up("group", name, ::fgetgrent); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
