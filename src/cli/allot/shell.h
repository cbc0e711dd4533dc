// The user's shell: what it has set, and lines for it.
#pragma once

#include "base/text/shell.h"
#include "wire/places.h"

namespace allot::cli {

// Empty if it is not set.
[[nodiscard]] std::string_view variable(const char* name);
[[nodiscard]] bool same_file(const std::string& a, const std::string& b);

// " --state DIR", or nothing for the default.
[[nodiscard]] std::string state_option(const std::string& state_dir);

// What must change in this shell before Slurm's commands reach the cluster.
[[nodiscard]] std::string shell_setup(const wire::Places& places);

}  // namespace allot::cli
