// allot's other programs in libexec/allot.
#pragma once

#include <string>
#include <string_view>

namespace allot::host {

// The path of a file in the folder of the running program.
[[nodiscard]] std::string beside_own_program(std::string_view name);

}  // namespace allot::host
