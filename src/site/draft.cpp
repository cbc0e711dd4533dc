#include "site/draft.h"

#include <fmt/core.h>

#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/text/amounts.h"

namespace allot::site {

Place Draft::place(std::string_view path) const {
  while (!places.contains(path)) {
    const std::size_t dot = path.rfind('.');
    if (dot == std::string_view::npos) return {1, 1};
    path = path.substr(0, dot);
  }
  return places.find(path)->second;
}

bool Draft::resolve(const Declared& declared, std::string_view name, Place place) {
  if (declared.names.contains(name)) return true;
  std::optional<std::string_view> closest;
  if (!findings.full()) closest = closest_word(name, {declared.names.begin(), declared.names.end()});
  findings.error(place, fmt::format("there is no {} {}", declared.noun, in_quotes(name)),
                 closest ? fmt::format("the closest is {}", in_quotes(*closest))
                         : fmt::format("declare it with {}", declared.how));
  return false;
}

bool Draft::afford(std::size_t bytes, Place place) {
  if (expanded_bytes > bounds::kExpandedBytes) return false;
  expanded_bytes += bytes;
  if (expanded_bytes <= bounds::kExpandedBytes) return true;
  findings.error(
      place, "with its host lists written out, the site is over " + spell_size(bounds::kExpandedBytes >> 20),
      "check the ranges, or list fewer nodes or features");
  return false;
}

std::string path_of(const Membership& member) {
  return fmt::format("accounts.{}.{}.{}", member.account, member.of_group ? "groups" : "users", member.name);
}

}  // namespace allot::site
