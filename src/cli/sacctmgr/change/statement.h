// What follows "sacctmgr add", "modify" or "delete".
#pragma once

#include "cli/sacctmgr/change/settings.h"
#include "cli/sacctmgr/selection.h"

namespace allot::cli::sacctmgr {

struct Statement {
  Verb verb = Verb::add;
  Selection selection;  // for `add`, only its entity
  Settings settings;
  std::string details;  // its KEY=VALUE words, for the record

  [[nodiscard]] Entity entity() const { return selection.entity; }
};

// Refuses all that is wrong whatever the site is.
[[nodiscard]] Result<Statement> parse_statement(Verb verb, Arguments words);

}  // namespace allot::cli::sacctmgr
