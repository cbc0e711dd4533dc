// The tables that sacct, sstat and sacctmgr print, and the format lists that choose their columns.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cli/common/options.h"

namespace allot::cli::accounting {

// What becomes of a value that is wider than its column.
enum class Overflow : std::uint8_t {
  marked,  // text: cut, and ended with '+'
  cut,     // dates: "Start%10" is how users ask for the day alone
  kept,    // numbers and durations push the rest of the row aside
};

struct Column {
  std::string_view title;
  int width = 0;  // in bytes; negative to justify left
  Overflow overflow = Overflow::marked;
};

struct TableStyle {
  enum class Layout : std::uint8_t { aligned, delimited, delimited_with_end };
  Layout layout = Layout::aligned;
  std::string delimiter = "|";
  bool header = true;
};

// -n, -p and -P.
[[nodiscard]] std::vector<Option> style_options(TableStyle& style);

// Empty if the style has no header.
[[nodiscard]] std::string header_text(const TableStyle& style, const std::vector<Column>& columns);
// Adds one cell and what follows it. Control characters in `value` are made harmless.
void append_cell(std::string& line, const TableStyle& style, const Column& column, std::string_view value,
                 bool last);

// "JobName%30", "state%-12" or "user".
struct FormatItem {
  std::string name;
  std::optional<int> width;
};

inline constexpr int kMaxColumnWidth = 1 << 16;

// Fails only for a width above kMaxColumnWidth.
[[nodiscard]] Result<std::vector<FormatItem>> parse_format(const std::vector<std::string>& words);

// The position of the first title that begins with `name`, in any letter case.
[[nodiscard]] Result<std::size_t> find_column(const std::vector<Column>& columns, std::string_view name);

// The titles, four to a line, as --helpformat prints them.
[[nodiscard]] std::string titles_text(const std::vector<Column>& columns, std::size_t width = 19);

template <class Row>
struct Field {
  Column column;
  std::function<std::string(const Row&)> value;
};

template <class Row>
[[nodiscard]] std::vector<Column> columns_of(const std::vector<Field<Row>>& fields) {
  std::vector<Column> columns;
  columns.reserve(fields.size());
  for (const auto& field : fields) columns.push_back(field.column);
  return columns;
}

template <class Row>
[[nodiscard]] Result<std::vector<Field<Row>>> choose_fields(const std::vector<Field<Row>>& known,
                                                            const std::vector<FormatItem>& items) {
  const std::vector<Column> columns = columns_of(known);
  std::vector<Field<Row>> chosen;
  for (const FormatItem& item : items) {
    const auto index = find_column(columns, item.name);
    ALLOT_TRY(index);
    chosen.push_back(known[*index]);
    if (item.width) chosen.back().column.width = *item.width;
  }
  return chosen;
}

template <class Row>
[[nodiscard]] std::string row_text(const TableStyle& style, const std::vector<Field<Row>>& fields,
                                   const Row& row) {
  std::string line;
  for (const auto& field : fields) {
    append_cell(line, style, field.column, field.value(row), &field == &fields.back());
  }
  return line += '\n';
}

}  // namespace allot::cli::accounting
