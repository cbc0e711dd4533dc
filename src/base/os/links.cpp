#include "base/os/links.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

namespace allot {

Result<std::string> link_target(const std::string& link) {
  std::array<char, PATH_MAX> target{};
  if (::readlink(link.c_str(), target.data(), target.size() - 1) < 0) return fail_errno(link);
  return target.data();
}

Result<std::string> real_path(const std::string& path) {
  std::array<char, PATH_MAX> real{};
  if (::realpath(path.c_str(), real.data()) == nullptr) return fail_errno(path);
  return real.data();
}

Result<std::string> own_program_folder() {
  auto path = link_target("/proc/self/exe");
  if (path) path->erase(path->rfind('/'));
  return path;
}

}  // namespace allot
