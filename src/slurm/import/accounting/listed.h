// What `sacctmgr show` lists, as records.
#pragma once

#include <optional>

#include "slurm/ask/tools.h"
#include "slurm/import/records.h"

namespace allot::slurm {

[[nodiscard]] Query qos_query();
[[nodiscard]] Query accounts_query();
// The memberships of that user, or of all.
[[nodiscard]] Query members_query(const std::optional<std::string>& user);

// `records.conf` names the cluster. What a record merely inherits is left out of it. An error leaves
// `records` as they were. The rules come first.
[[nodiscard]] Result<> read_listed_rules(const Output& of_qos, const Output& of_accounts, Records& records);
[[nodiscard]] Result<> read_listed_members(const Output& output, Records& records);

// Each free text has a query to itself, so that it can shift nothing.
enum class Text : std::uint8_t { qos_description, account_description, organization };
[[nodiscard]] Query text_query(Text text);
void read_listed_text(const Output& output, Text text, Records& records);

}  // namespace allot::slurm
