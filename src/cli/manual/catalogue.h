// Every command that has a manual page and completion.
#pragma once

#include <optional>

#include "cli/manual/command.h"

namespace allot::cli::manual {

// Of Slurm's commands.
[[nodiscard]] Names slurm_command_names();
// One of those, or "allot", whose children are its subcommands.
[[nodiscard]] std::optional<Command> find_command(std::string_view name);

}  // namespace allot::cli::manual

// Each is defined beside its command's table of options. No command calls its own.
namespace allot::cli {

[[nodiscard]] manual::Command describe_sacct();
[[nodiscard]] manual::Command describe_sacctmgr();
[[nodiscard]] manual::Command describe_salloc();
[[nodiscard]] manual::Command describe_sbatch();
[[nodiscard]] manual::Command describe_sbcast();
[[nodiscard]] manual::Command describe_scancel();
[[nodiscard]] manual::Command describe_scontrol();
[[nodiscard]] manual::Command describe_sdiag();
[[nodiscard]] manual::Command describe_seff();
[[nodiscard]] manual::Command describe_sinfo();
[[nodiscard]] manual::Command describe_sprio();
[[nodiscard]] manual::Command describe_squeue();
[[nodiscard]] manual::Command describe_sreport();
[[nodiscard]] manual::Command describe_srun();
[[nodiscard]] manual::Command describe_sshare();
[[nodiscard]] manual::Command describe_sstat();

}  // namespace allot::cli
