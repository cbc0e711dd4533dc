// The conditions by which show, modify and delete choose objects: "alice,bob", "where account=physics".
#pragma once

#include "cli/accounting/arguments.h"
#include "cli/sacctmgr/show/records.h"

namespace allot::cli::sacctmgr {

using Cell = std::string Record::*;

// What a bare name is compared with.
[[nodiscard]] Cell key_of(Entity entity);

struct Selection {
  // "user=a,b". With no values it asks for the records in which the cell is empty.
  struct Condition {
    Cell cell = nullptr;
    accounting::Words values;
  };

  Entity entity = Entity::cluster;
  std::vector<Condition> conditions;  // at most one for each cell

  // Takes names, or "key=values". Fails for an unknown key.
  [[nodiscard]] Result<> read(std::string_view word);
  void add(Cell cell, const accounting::Words& values);
  // Null if there is no such condition.
  [[nodiscard]] const accounting::Words* values_of(Cell cell) const;

  [[nodiscard]] bool selects(const Record& record) const;
  [[nodiscard]] std::vector<Record> among(std::vector<Record> records) const;
  // The users or accounts that meet the conditions themselves, or in one of their associations.
  [[nodiscard]] std::vector<Record> holders_in(const Directory& directory) const;
};

}  // namespace allot::cli::sacctmgr
