#include "cli/listing/layout.h"

#include <algorithm>
#include <utility>

#include "base/text/strings.h"

namespace allot::cli {
namespace {

constexpr std::size_t kDefaultWordWidth = 20;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool take(std::string_view& text, char first) {
  if (!text.starts_with(first)) return false;
  text.remove_prefix(1);
  return true;
}

// Takes the digits off the front of `text`. None is 0.
Result<std::size_t> take_width(std::string_view& text) {
  std::size_t width = 0;
  for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
    width = (width * 10) + static_cast<std::size_t>(text.front() - '0');
    if (width > kMaxColumnWidth)
      return fail("a column can be at most " + std::to_string(kMaxColumnWidth) + " wide");
  }
  return width;
}

Result<ColumnSpec> parse_letter_column(std::string_view text) {
  ColumnSpec column{.as_written = '%' + std::string(text)};
  column.right_justified = take(text, '.');
  const auto width = take_width(text);
  ALLOT_TRY(width);
  column.width = *width;
  column.field = text.substr(0, 1);
  column.suffix = text.substr(column.field.size());
  return column;
}

Result<ColumnSpec> parse_word_column(std::string_view text) {
  const std::size_t colon = text.find(':');
  ColumnSpec column{.field = std::string(text.substr(0, colon)), .width = kDefaultWordWidth};
  if (colon == std::string_view::npos) return column;
  text.remove_prefix(colon + 1);
  column.right_justified = take(text, '.');
  // To Slurm, a negative width means no padding but one space.
  const bool negative = text.size() > 1 && is_digit(text[1]) && take(text, '-');
  const auto width = take_width(text);
  ALLOT_TRY(width);
  column.width = negative ? 0 : *width;
  column.suffix = std::string(negative ? " " : "").append(text);
  return column;
}

Result<Layout> with_columns(Layout layout, const std::vector<std::string_view>& pieces,
                            Result<ColumnSpec> (*parse)(std::string_view)) {
  for (const std::string_view piece : pieces) {
    auto column = parse(piece);
    ALLOT_TRY(column);
    layout.columns.push_back(std::move(*column));
  }
  return layout;
}

bool is_utf8_continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

// Requires: 0 < width < text.size().
void fit(std::string& text, std::size_t width, Overflow overflow) {
  if (overflow == Overflow::shown || (overflow == Overflow::numbers_shown && is_digit(text.front()))) return;
  const bool keeps_star = overflow == Overflow::star_kept && text.back() == '*';
  std::size_t end = keeps_star ? width - 1 : width;
  while (end > 0 && is_utf8_continuation(text[end])) --end;
  text.resize(end);
  if (keeps_star) text += '*';
}

}  // namespace

Result<Layout> parse_letter_layout(std::string_view format) {
  const std::size_t first = std::min(format.find('%'), format.size());
  return with_columns({Layout::Naming::letters, std::string(format.substr(0, first))},
                      split(format.substr(first), '%'), parse_letter_column);
}

Result<Layout> parse_word_layout(std::string_view format) {
  return with_columns({Layout::Naming::words}, split(format, ','), parse_word_column);
}

void append_cell(std::string& out, std::string_view value, const ColumnSpec& column, Overflow overflow) {
  std::string text = printable(value);
  if (column.width != 0 && text.size() > column.width) fit(text, column.width, overflow);
  const std::size_t padding = column.width - std::min(column.width, text.size());
  if (column.right_justified) out.append(padding, ' ');
  out += text;
  if (!column.right_justified) out.append(padding, ' ');
  out += column.suffix;
}

std::vector<SortKey> parse_sort_keys(std::string_view text) {
  constexpr std::string_view kCluster = "cluster";
  std::vector<SortKey> keys;
  SortKey next;
  while (!text.empty()) {
    if (starts_with_ignoring_case(text, kCluster)) {
      text.remove_prefix(kCluster.size());
      next = {};
    } else if (take(text, '-')) {
      next.descending = true;
    } else if (take(text, '#')) {
      next.as_configured = true;
    } else if (!take(text, '+') && !take(text, ',')) {
      next.letter = text.front();
      text.remove_prefix(1);
      keys.push_back(std::exchange(next, {}));
    }
  }
  return keys;
}

}  // namespace allot::cli
