// What follows "sacctmgr show": an entity, conditions, and a format.
#pragma once

#include <span>

#include "cli/sacctmgr/fields.h"

namespace allot::cli::sacctmgr {

// "user=a,b". With no values it asks for the records in which the member is empty.
struct Condition {
  std::string Record::* member = nullptr;
  accounting::Words values;
};

struct Question {
  Entity entity = Entity::cluster;
  bool with_associations = false;
  bool only_defaults = false;
  std::vector<Condition> conditions;  // at most one for each member
  Fields fields;

  [[nodiscard]] bool selects(const Record& record) const;
};

// The Error is printed as it is, with no command name, as Slurm's are.
[[nodiscard]] Result<Question> parse_question(std::span<const std::string> words, bool with_associations);

}  // namespace allot::cli::sacctmgr
