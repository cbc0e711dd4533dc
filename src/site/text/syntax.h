// Mistakes in TOML itself: their likely fixes, and how to get past them to the next.
#pragma once

#include "site/findings.h"

namespace allot::site {

// Reports text that is in UTF-16, or nested so deeply that the parser would run out of stack.
[[nodiscard]] bool fit_for_parser(std::string_view text, Findings& findings);

// Reports what the parser said of `place`. If that line can be made harmless without changing the meaning of
// any other, does so and returns true. A key whose value was at fault stays, with some other value.
[[nodiscard]] bool report_and_mend(std::string& text, Place place, std::string_view complaint,
                                   Findings& findings);

}  // namespace allot::site
