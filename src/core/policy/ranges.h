// Bounds on what an amendment holds. The commands check them too, but anything can write to the socket.
#pragma once

#include "model/site/amendment.h"

namespace allot::core {

// A sentence on the first name or figure that cannot be, if there is one.
[[nodiscard]] std::optional<std::string> out_of_range(const Amendment& amendment);

}  // namespace allot::core
