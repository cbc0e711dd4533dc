// Which bytes of a growing log go into one answer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace allot::web {

inline constexpr std::uint64_t kLogTailBytes = 64 << 10;
inline constexpr std::uint64_t kMostLogBytes = 256 << 10;

// The window ends with the file. It begins where it was asked to, unless that is gone or too far back.
[[nodiscard]] std::uint64_t start_of_window(std::uint64_t size, std::optional<std::uint64_t> asked);

// These keep the window's ends from cutting a character of UTF-8 in two. The first gives the bytes dropped.
std::size_t drop_broken_start(std::string& text);
void drop_unfinished_end(std::string& text);

}  // namespace allot::web
