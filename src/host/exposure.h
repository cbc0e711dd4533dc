// Whether a user could put something of their own in the place of a file or folder that root relies on.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

namespace allot::host {

// Of one file or folder, as lstat() describes it.
[[nodiscard]] bool is_open_to_users(const struct stat& facts);

// A sentence that names the first such place on the way to the absolute `path`, as it is spelled or where its
// links lead. Nothing if there is none, if the path is empty, or if this process is not root's.
[[nodiscard]] std::optional<std::string> exposure_of(const std::string& path);

}  // namespace allot::host
