// Every subcommand of `allot`. Each family's tables are beside its code, mostly in its subcommands.cpp.
#pragma once

#include "cli/allot/line/subcommand.h"

namespace allot::cli {

// `allot` itself, whose children are all of those below.
[[nodiscard]] Subcommand allot_command(Common& common);

[[nodiscard]] Subcommand why_subcommand(Common& common);
[[nodiscard]] Subcommand doctor_subcommand(Common& common);
[[nodiscard]] Subcommand fit_subcommand(Common& common);
[[nodiscard]] Subcommand cost_subcommand(Common& common);
[[nodiscard]] Subcommand report_subcommand(Common& common);
[[nodiscard]] Subcommand check_subcommand(Common& common);
[[nodiscard]] Subcommand guide_subcommand(Common& common);

[[nodiscard]] Subcommand up_subcommand(Common& common);
[[nodiscard]] Subcommand status_subcommand(Common& common);
[[nodiscard]] Subcommand down_subcommand(Common& common);
[[nodiscard]] Subcommand metrics_subcommand(Common& common);
[[nodiscard]] Subcommand site_subcommand(Common& common);

[[nodiscard]] Subcommand web_subcommand(Common& common);

[[nodiscard]] Subcommand simulate_subcommand(Common& common);

[[nodiscard]] Subcommand export_subcommand(Common& common);
[[nodiscard]] Subcommand import_subcommand(Common& common);

[[nodiscard]] Subcommand init_subcommand(Common& common);
[[nodiscard]] Subcommand join_subcommand(Common& common);
[[nodiscard]] Subcommand token_subcommand(Common& common);
[[nodiscard]] Subcommand hosts_subcommand(Common& common);
[[nodiscard]] Subcommand revoke_subcommand(Common& common);

[[nodiscard]] Subcommand modules_subcommand(Common& common);
[[nodiscard]] Subcommand guard_subcommand(Common& common);

[[nodiscard]] Subcommand completion_subcommand(Common& common);

}  // namespace allot::cli
