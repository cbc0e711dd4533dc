// The options of modules and guard.
#include "cli/allot/line/subcommands.h"

#include <memory>

#include "cli/allot/rules/commands.h"

namespace allot::cli {

Subcommand modules_subcommand(Common& common) {
  const auto name = std::make_shared<std::string>();
  const auto site_file = std::make_shared<std::string>();
  return {.name = "modules",
          .summary = "Say where a program exists, and how to load it",
          .parameters = {{"NAME", operand(), "A module, or part of its name; by default all", stores(*name)},
                         {"--site", takes("FILE", Offer::files), "Use this site file, and ask no cluster",
                          stores_text(*site_file)},
                         json_flag(common)},
          .run = [&common, name, site_file] { return find_modules(*name, *site_file, common.style); }};
}

Subcommand guard_subcommand(Common& common) {
  const auto user = std::make_shared<std::string>();
  const Subcommand lift{.name = "lift",
                        .summary = "Lift a user's block, and forget their offences",
                        .parameters = {json_flag(common),
                                       state_option(common),
                                       {"USER", operand(Offer::users), "A name or a number", stores(*user),
                                        Parameter::Times::exactly_once}},
                        .run = [&common, user] { return lift_block(common.state_dir, *user, common.style); }};
  return {.name = "guard",
          .summary = "Show who has computed on the login nodes",
          .parameters = {json_flag(common), state_option(common)},
          .children = {lift},
          .run = [&common] { return show_guard(common.state_dir, common.style); }};
}

}  // namespace allot::cli
