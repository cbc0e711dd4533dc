// The known problems that are built in. They are data, in the folder catalogue/.
#pragma once

#include <string_view>

#include "model/site/problems.h"

namespace allot::advice {

[[nodiscard]] const std::vector<KnownProblem>& catalogue();
// Requires: there is one of that name.
[[nodiscard]] const KnownProblem& built_in(std::string_view name);

}  // namespace allot::advice
