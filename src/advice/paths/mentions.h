// Finds the absolute paths that a script names. It reads the script as text, and runs nothing. Pure.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace allot::advice {

struct Mention {
  std::string path;
  std::uint32_t line = 0;

  friend bool operator==(const Mention&, const Mention&) = default;
};

inline constexpr std::size_t kMostMentions = 2000;

// Each path once, with the first line that uses it, in the script's order. `~` and variables that are set in
// the script or in `environment` ("NAME=value"; a later one wins) are replaced.
//
// Left out are comments, what is only printed, tested for or kept in a variable of the shell's own, and paths
// that are meant for another host, as in "ssh HOST ls /path" and "HOST:/path".
[[nodiscard]] std::vector<Mention> paths_mentioned(std::string_view script,
                                                   const std::vector<std::string>& environment);

}  // namespace allot::advice
