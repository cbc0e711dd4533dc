// Paths as text. Nothing is opened, and no link is followed.
#pragma once

#include <string>
#include <string_view>

namespace allot {

// Without ".", ".." and repeated or trailing slashes. The root is empty. Requires: it is absolute.
[[nodiscard]] std::string plainest_path(std::string_view path);

}  // namespace allot
