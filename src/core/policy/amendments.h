// What a command may do to a site, as far as the site alone can tell.
#pragma once

#include "core/policy/rules.h"
#include "model/job/rejection.h"
#include "model/site/amendment.h"

namespace allot::core {

// What is wrong with the amendment by itself, or that it would change what the site file declares.
[[nodiscard]] std::optional<Rejection> fault_in(const Rules& rules, const Amendment& amendment);

// Leaves at most one amendment for each object. What is removed takes with it the mentions that other
// amendments make of it: an account its memberships, and a QOS its place in lists.
void merge_amendments(SiteSource& source, const std::vector<Amendment>& amendments);

// What the amendments would make wrong that was right.
[[nodiscard]] std::optional<Rejection> contradiction_in(const Rules& before, const Rules& after,
                                                        const std::vector<Amendment>& amendments);

// "account physics".
[[nodiscard]] std::string describe(const ObjectName& object);

}  // namespace allot::core
