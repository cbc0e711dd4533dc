#include "base/text/strings.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace allot {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

// Of the UTF-8 sequence that `text` begins with, or 1 if it begins with none.
std::size_t character_bytes(std::string_view text) {
  const auto length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text.front())));
  if (length < 2 || length > 4 || length > text.size()) return 1;
  const auto continues = [](char c) { return std::countl_one(static_cast<unsigned char>(c)) == 1; };
  return std::all_of(text.begin() + 1, text.begin() + length, continues) ? length : 1;
}

// C1 counts both in UTF-8 and as a byte on its own, which an 8-bit terminal obeys.
bool is_control(std::string_view character) {
  if (character.size() == 2 && character.front() == '\xc2') character.remove_prefix(1);
  const auto byte = static_cast<unsigned char>(character.front());
  return character.size() == 1 && (byte < 0x20 || (byte >= 0x7f && byte <= 0x9f));
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, whatever their case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> table((a.size() + 1) * width);
  const auto at = [&](std::size_t i, std::size_t j) -> std::size_t& { return table[i * width + j]; };
  const auto same = [&](std::size_t i, std::size_t j) { return lower(a[i - 1]) == lower(b[j - 1]); };
  for (std::size_t i = 0; i <= a.size(); ++i) at(i, 0) = i;
  for (std::size_t j = 0; j <= b.size(); ++j) at(0, j) = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    for (std::size_t j = 1; j <= b.size(); ++j) {
      at(i, j) = std::min({at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        at(i, j) = std::min(at(i, j), at(i - 2, j - 2) + 1);
    }
  }
  return table.back();
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find(separator), text.size());
    if (length > 0) pieces.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string joined;
  for (const std::string& piece : pieces) {
    if (&piece != &pieces.front()) joined += separator;
    joined += piece;
  }
  return joined;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n\v\f";
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string with_unix_line_ends(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  if (text.find('\n') == std::string_view::npos) {  // then a lone CR can only be a line end
    std::replace_copy(text.begin(), text.end(), std::back_inserter(plain), '\r', '\n');
    return plain;
  }
  for (const char c : text) {
    while (c == '\n' && plain.ends_with('\r')) plain.pop_back();
    plain += c;
  }
  if (plain.ends_with('\r')) plain.back() = '\n';
  return plain;
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = upper(c);
  return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower(x) == lower(y); });
}

bool starts_with_ignoring_case(std::string_view text, std::string_view prefix) {
  return equals_ignoring_case(text.substr(0, prefix.size()), prefix);
}

std::optional<std::uint32_t> parse_u32(std::string_view text) { return parse_whole<std::uint32_t>(text); }
std::optional<std::uint64_t> parse_u64(std::string_view text) { return parse_whole<std::uint64_t>(text); }

std::optional<std::int64_t> parse_i64(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return parse_whole<std::int64_t>(text);
}

std::string printable(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(text);
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const std::string_view character = text.substr(0, character_bytes(text));
    safe += is_control(character) ? "?" : character;
    text.remove_prefix(character.size());
  }
  return safe;
}

std::optional<std::string_view> closest_word(std::string_view word,
                                             const std::vector<std::string_view>& candidates) {
  std::optional<std::string_view> closest;
  std::size_t to_beat = std::min<std::size_t>(word.size() / 3, 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (word.size() >= candidate.size() + to_beat || candidate.size() >= word.size() + to_beat) continue;
    if (const std::size_t distance = edit_distance(word, candidate); distance < to_beat) {
      to_beat = distance;
      closest = candidate;
    }
  }
  return closest;
}

}  // namespace allot
