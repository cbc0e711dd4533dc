#include "core/plan/features.h"

#include <algorithm>

#include "base/text/strings.h"

namespace allot::core {

std::vector<std::string_view> features_named(std::string_view constraint) {
  std::vector<std::string_view> names;
  while (!constraint.empty()) {
    const std::size_t length = std::min(constraint.find_first_of("|&,"), constraint.size());
    if (length > 0) names.push_back(constraint.substr(0, length));
    constraint.remove_prefix(std::min(length + 1, constraint.size()));
  }
  return names;
}

bool satisfies(const std::vector<std::string>& features, std::string_view constraint) {
  if (constraint.empty()) return true;
  const auto has = [&](std::string_view name) {
    return std::find(features.begin(), features.end(), name) != features.end();
  };
  const auto alternatives = split(constraint, '|');
  return std::any_of(alternatives.begin(), alternatives.end(), [&](std::string_view alternative) {
    const auto names = features_named(alternative);
    return std::all_of(names.begin(), names.end(), has);
  });
}

}  // namespace allot::core
