// Small helpers for command-line text. Case is ASCII's, whatever the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace allot {

// Leaves out empty pieces. The views point into `text`.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
// What precedes the first `separator`, and what follows it if there is one.
[[nodiscard]] inline std::pair<std::string_view, std::optional<std::string_view>> cut(std::string_view text,
                                                                                      char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, at), text.substr(at + 1)};
}
[[nodiscard]] std::string join(const std::vector<std::string>& pieces, std::string_view separator);
[[nodiscard]] std::string_view trim(std::string_view text);
// Without the byte-order mark that some editors put before UTF-8.
[[nodiscard]] inline std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}
[[nodiscard]] std::string with_unix_line_ends(std::string_view text);
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] bool equals_ignoring_case(std::string_view a, std::string_view b);
[[nodiscard]] bool starts_with_ignoring_case(std::string_view text, std::string_view prefix);

// The whole of `text` as a decimal number that fits the type, with no sign for the unsigned ones.
[[nodiscard]] std::optional<std::uint32_t> parse_u32(std::string_view text);
[[nodiscard]] std::optional<std::uint64_t> parse_u64(std::string_view text);
[[nodiscard]] std::optional<std::int64_t> parse_i64(std::string_view text);

// Another user's text made safe for a terminal and for line-based readers: control characters (C0, DEL, and
// C1) become '?'. Other bytes are kept.
[[nodiscard]] std::string printable(std::string_view text);

// The candidate that `word` is most likely a misspelling of, if any is close.
[[nodiscard]] std::optional<std::string_view> closest_word(std::string_view word,
                                                           const std::vector<std::string_view>& candidates);

}  // namespace allot
