// Counts and cuts text by its UTF-8 characters. The text need not be valid.
#pragma once

#include <algorithm>
#include <string_view>

namespace allot {

[[nodiscard]] constexpr bool begins_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U;
}

[[nodiscard]] inline std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), begins_character));
}

// The longest beginning that has at most so many bytes, and does not end within a character.
[[nodiscard]] constexpr std::string_view whole_characters(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return text;
  while (most_bytes > 0 && !begins_character(text[most_bytes])) --most_bytes;
  return text.substr(0, most_bytes);
}

}  // namespace allot
