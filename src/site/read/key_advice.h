// What somebody who wrote an unknown key most likely meant.
#pragma once

#include "site/text/document.h"

namespace allot::site {

struct KeyAdvice {
  std::string_view meant;  // one of the known keys, or empty
  std::string fix;
};

// Knows misspellings, Slurm's names for our keys, and keys that belong in another table.
[[nodiscard]] KeyAdvice advice_for_key(const Value& entry, const std::vector<std::string_view>& known);

}  // namespace allot::site
