// The parts of plan_of(). Each may take it that the QOS and the clusters in the settings exist.
#pragma once

#include "cli/sacctmgr/change/plan.h"

namespace allot::cli::sacctmgr {

[[nodiscard]] Result<Plan> add_qos(const Statement& statement, const Directory& directory);
[[nodiscard]] Result<Plan> modify_qos(const Statement& statement, const Directory& directory);
[[nodiscard]] Result<Plan> remove_qos(const Statement& statement, const Directory& directory);

[[nodiscard]] Result<Plan> add_accounts(const Statement& statement, const Directory& directory);
[[nodiscard]] Result<Plan> modify_accounts(const Statement& statement, const Directory& directory);
[[nodiscard]] Result<Plan> remove_accounts(const Statement& statement, const Directory& directory);

// A cluster's limits are those of account root.
[[nodiscard]] Result<Plan> add_cluster(const Statement& statement, const Directory& directory);
[[nodiscard]] Result<Plan> modify_cluster(const Statement& statement, const Directory& directory);

// Users, or groups.
[[nodiscard]] Result<Plan> add_members(const Statement& statement, const Directory& directory);
[[nodiscard]] Result<Plan> modify_members(const Statement& statement, const Directory& directory);
[[nodiscard]] Result<Plan> remove_members(const Statement& statement, const Directory& directory);

// What they share.

// The names that `add` was given, each once, and spelt as the cluster will know them.
[[nodiscard]] Result<std::vector<std::string>> names_to_add(const Statement& statement);
// In lower case, unless this host has a user or a group of exactly that name. A number becomes its name.
[[nodiscard]] std::string unix_spelling(const std::string& name, Entity entity);

// `above` is the effective entitlement of the account above. Fails if no QOS would be left.
[[nodiscard]] Result<> apply(const Settings& settings, Entitlement& own, const Entitlement& above);

// "  MaxJobs       = 5\n" and so on, for what was given.
[[nodiscard]] std::string entitlement_lines(const Settings& settings, std::string_view parent = {});

}  // namespace allot::cli::sacctmgr
