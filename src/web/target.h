// The address in a request, taken apart.
#pragma once

#include <optional>
#include <vector>

#include "web/http.h"

namespace allot::web {

struct Target {
  std::vector<std::string> path;  // none for "/"
  std::map<std::string, std::string, std::less<>> query;

  // Empty if it has none. It is refused if it is over `most_bytes`.
  [[nodiscard]] Outcome<std::string> text(std::string_view name, std::size_t most_bytes) const;
  // Nothing if it has none. It is refused unless it is a whole number from `least` to `most`.
  [[nodiscard]] Outcome<std::optional<std::uint64_t>> count(std::string_view name, std::uint64_t least,
                                                            std::uint64_t most) const;
};

// "/api/jobs?search=a%20b". Refuses a broken escape, and one for a NUL.
[[nodiscard]] Outcome<Target> parse_target(std::string_view text);

}  // namespace allot::web
