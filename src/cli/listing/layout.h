// The columns and the order that a user asks of squeue or sinfo, before the fields they name are looked up.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace allot::cli {

inline constexpr std::size_t kMaxColumnWidth = 65'535;

struct ColumnSpec {
  std::string field;      // a letter or a word
  std::size_t width = 0;  // 0 for as wide as the value
  bool right_justified = false;
  std::string suffix;
  std::string as_written;  // what is printed in its place if there is no such field

  friend bool operator==(const ColumnSpec&, const ColumnSpec&) = default;
};

struct Layout {
  enum class Naming : std::uint8_t { letters, words };
  Naming naming = Naming::letters;
  std::string prefix;
  std::vector<ColumnSpec> columns;
};

// -o: text with "%[[.]WIDTH]LETTER" in it. The only Error is a width above kMaxColumnWidth.
[[nodiscard]] Result<Layout> parse_letter_layout(std::string_view format);
// -O: a list of "WORD[:[.][WIDTH][SUFFIX]]". With no colon the width is 20.
[[nodiscard]] Result<Layout> parse_word_layout(std::string_view format);

// What becomes of a value that is wider than its column.
enum class Overflow : std::uint8_t {
  cut,
  shown,
  numbers_shown,  // "1-00:00:00" is shown whole, and "UNLIMITED" is cut
  star_kept,      // "main*" becomes "ma*"
};

// Appends the value, padded or cut, and then the suffix. Control characters in the value become '?'. Widths
// count bytes, as Slurm's do, but a cut never splits a UTF-8 character.
void append_cell(std::string& out, std::string_view value, const ColumnSpec& column, Overflow overflow);

struct SortKey {
  char letter = 0;
  bool descending = false;
  bool as_configured = false;  // sinfo's "#P"

  friend bool operator==(const SortKey&, const SortKey&) = default;
};

// "P,t,-p", the most significant key first. The word "cluster" is skipped, as there is only one.
[[nodiscard]] std::vector<SortKey> parse_sort_keys(std::string_view text);

}  // namespace allot::cli
