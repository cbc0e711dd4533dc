// The lines of a script that are not comments.
#pragma once

#include <tuple>

#include "base/text/strings.h"

namespace allot::advice {

// `take` also gets the line's number, from 1.
void for_each_command_line(std::string_view script, const auto& take) {
  std::uint32_t number = 0;
  for (std::optional<std::string_view> rest = script; rest;) {
    std::string_view line;
    std::tie(line, rest) = cut(*rest, '\n');
    ++number;
    if (!trim(line).starts_with('#')) take(line, number);
  }
}

}  // namespace allot::advice
