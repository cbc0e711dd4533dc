#include "host/process/programs.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <tuple>

#include "host/files.h"

namespace allot::host {

std::string beside_own_program(std::string_view name) {
  std::array<char, PATH_MAX> own{};
  std::ignore = ::readlink("/proc/self/exe", own.data(), own.size() - 1);
  return parent_of(own.data()).append("/").append(name);
}

}  // namespace allot::host
