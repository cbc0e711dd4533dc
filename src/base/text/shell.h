// Text for a shell's command line.
#pragma once

#include <string>
#include <string_view>

namespace allot {

// One word, whatever it holds. It is also safe for a terminal, so control characters become '?'.
[[nodiscard]] std::string shell_word(std::string_view text);

}  // namespace allot
