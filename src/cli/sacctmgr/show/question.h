// What follows "sacctmgr show": an entity, conditions, and a format.
#pragma once

#include "cli/sacctmgr/selection.h"
#include "cli/sacctmgr/show/fields.h"

namespace allot::cli::sacctmgr {

struct Question {
  Selection selection;
  bool with_associations = false;
  bool with_coordinators = false;
  bool with_subaccounts = false;
  bool only_defaults = false;
  bool as_tree = false;
  bool own_limits_only = false;
  wire::call::QueryPolicyChanges window;  // of transactions
  Fields fields;
};

[[nodiscard]] Result<Question> parse_question(Arguments words, bool with_associations);

}  // namespace allot::cli::sacctmgr
