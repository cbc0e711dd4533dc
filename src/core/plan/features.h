// --constraint: alternatives joined by '|', each a list of features joined by '&' or ','.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot::core {

// Any node satisfies an empty constraint.
[[nodiscard]] bool satisfies(const std::vector<std::string>& features, std::string_view constraint);

// Every feature that the constraint names. The views point into it.
[[nodiscard]] std::vector<std::string_view> features_named(std::string_view constraint);

}  // namespace allot::core
