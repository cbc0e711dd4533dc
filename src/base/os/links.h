// Symbolic links. An Error names the path, and has the system's code.
#pragma once

#include <string>

#include "base/result.h"

namespace allot {

// The link's own text. What it leads to is not looked at.
[[nodiscard]] Result<std::string> link_target(const std::string& link);

// Absolute, and with every link followed. The file must exist.
[[nodiscard]] Result<std::string> real_path(const std::string& path);

// The folder of the running program's file, without a last slash.
[[nodiscard]] Result<std::string> own_program_folder();

}  // namespace allot
