// This process's PATH, which its children and its jobs inherit.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace allot::cli {

// What a shell would run for that name.
[[nodiscard]] std::optional<std::string> first_on_path(std::string_view name);

void put_first_on_path(const std::string& folder);

// For Slurm's commands. One that was called by its whole path, beside a real Slurm, would give its job
// Slurm's srun. This puts allot's first then. A script of that name is a site's wrapper, and keeps its place.
void shadow_other_srun();

}  // namespace allot::cli
