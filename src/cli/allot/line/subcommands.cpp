#include "cli/allot/line/subcommands.h"

#include <array>

#include "cli/allot/local/state_folder.h"

namespace allot::cli {
namespace {

// In the order of the help.
constexpr std::array kSubcommands{
    // clang-format off
    why_subcommand,
    doctor_subcommand,
    fit_subcommand,
    cost_subcommand,
    report_subcommand,
    check_subcommand,
    web_subcommand,
    guide_subcommand,
    up_subcommand,
    status_subcommand,
    down_subcommand,
    backup_subcommand,
    restore_subcommand,
    metrics_subcommand,
    site_subcommand,
    simulate_subcommand,
    export_subcommand,
    import_subcommand,
    init_subcommand,
    join_subcommand,
    token_subcommand,
    hosts_subcommand,
    revoke_subcommand,
    modules_subcommand,
    guard_subcommand,
    completion_subcommand,
    // clang-format on
};

}  // namespace

Subcommand allot_command(Common& common) {
  Subcommand allot{.name = "allot",
                   .summary = "A batch system that takes Slurm's commands and job scripts.",
                   .parameters = {{"--version", flag(), "Print allot's version", sets(common.wants_version)},
                                  json_flag(common)}};
  for (const auto make : kSubcommands) allot.children.push_back(make(common));
  return allot;
}

}  // namespace allot::cli
