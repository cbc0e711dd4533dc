#include "base/text/paths.h"

#include "base/text/strings.h"

namespace allot {

std::string plainest_path(std::string_view path) {
  std::string plain;
  for (const std::string_view part : split(path, '/')) {
    if (part == "..") {
      if (!plain.empty()) plain.resize(plain.rfind('/'));
    } else if (part != ".") {
      plain.append("/").append(part);
    }
  }
  return plain;
}

}  // namespace allot
