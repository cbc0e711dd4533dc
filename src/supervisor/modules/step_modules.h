// The launcher's part of [modules].
#pragma once

#include "supervisor/launch/plan.h"

namespace allot::supervisor {

// Gives the environment this node's tree, and `module`. Fails if it may still lead to another tree's
// programs. Requires: plan.modules, and become(), since this may run Lmod.
[[nodiscard]] Result<> give_modules(const Plan& plan, std::vector<std::string>& environment,
                                    std::vector<std::string>& warnings);

// For a session that brings none: the node's tree, and `module`. Lmod is not run.
[[nodiscard]] std::vector<std::string> fresh_module_variables(const NodeRules& rules);

}  // namespace allot::supervisor
