// sacctmgr's options, and the first words of its commands.
#pragma once

#include "cli/accounting/table.h"
#include "cli/sacctmgr/change/statement.h"
#include "cli/sacctmgr/keywords.h"

namespace allot::cli::sacctmgr {

struct Session {
  accounting::TableStyle style;
  bool with_associations = false;
  bool immediate = false;
  bool read_only = false;
};

[[nodiscard]] CommandLine command_line(Session& session);

inline constexpr auto kVerbs = std::to_array<Keyword<Verb>>({
    {"add", 3, Verb::add},
    {"create", 3, Verb::add},
    {"modify", 1, Verb::modify},
    {"update", 1, Verb::modify},
    {"delete", 3, Verb::remove},
    {"remove", 3, Verb::remove},
});

// Slurm's other commands, and what stands in for each.
inline constexpr auto kAbsent = std::to_array<Keyword<std::string_view>>({
    {"archive", 3, "the history is kept whole"},
    {"clear", 3, "there are no statistics to clear"},
    {"dump", 3, "`sacctmgr -P show assoc` lists the associations"},
    {"load", 2, "a site file declares accounts, and `sacctmgr -i < FILE` runs a file of commands"},
    {"reconfigure", 4, "`scontrol reconfigure` reads the site file again"},
    {"rollup", 2, "reports are made from the jobs themselves"},
    {"shutdown", 4, "`allot down` stops the cluster"},
});

}  // namespace allot::cli::sacctmgr
