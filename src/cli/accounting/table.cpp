#include "cli/accounting/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text/strings.h"
#include "base/text/utf8.h"

namespace allot::cli::accounting {
namespace {

using Layout = TableStyle::Layout;

std::size_t size_of(const Column& column) { return static_cast<std::size_t>(std::abs(column.width)); }

// Never within a UTF-8 character: a client that decodes the output would fail on half of one.
void cut_to(std::string& text, std::size_t size) { text.resize(whole_characters(text, size).size()); }

void fit(std::string& text, const Column& column) {
  const std::size_t size = size_of(column);
  if (text.size() <= size || column.overflow == Overflow::kept) return;
  const bool marked = column.overflow == Overflow::marked && size > 0;
  cut_to(text, marked ? size - 1 : size);
  if (marked) text += '+';
}

OptionAction lays_out(TableStyle& style, Layout layout) {
  return [&style, layout](std::string_view) -> Result<> {
    style.layout = layout;
    return {};
  };
}

}  // namespace

std::vector<Option> style_options(TableStyle& style) {
  return {
      {'n', "noheader", flag(), "leave out the header", sets(style.header, false)},
      {'p', "parsable", flag(), "end each value with '|'", lays_out(style, Layout::delimited_with_end)},
      {'P', "parsable2", flag(), "put '|' between values", lays_out(style, Layout::delimited)},
  };
}

void append_cell(std::string& line, const TableStyle& style, const Column& column, std::string_view value,
                 bool last) {
  std::string text = printable(value);
  if (style.layout != Layout::aligned) {
    line += text;
    if (!last || style.layout == Layout::delimited_with_end) line += style.delimiter;
    return;
  }
  fit(text, column);
  const std::size_t padding = size_of(column) - std::min(size_of(column), text.size());
  if (column.width > 0) line.append(padding, ' ');
  line += text;
  line.append(column.width < 0 ? padding + 1 : 1, ' ');
}

std::string header_text(const TableStyle& style, const std::vector<Column>& columns) {
  if (!style.header) return {};
  std::string titles;
  std::string rule;
  for (const Column& column : columns) {
    append_cell(titles, style, {.width = column.width, .overflow = Overflow::cut}, column.title,
                &column == &columns.back());
    rule.append(size_of(column), '-') += ' ';
  }
  return style.layout == Layout::aligned ? titles + '\n' + rule + '\n' : titles + '\n';
}

Result<std::vector<FormatItem>> parse_format(const std::vector<std::string>& words) {
  std::vector<FormatItem> items;
  for (const std::string& word : words) {
    const std::size_t percent = word.find('%');
    items.push_back({word.substr(0, percent)});
    if (percent == std::string_view::npos) continue;
    // As in Slurm, what follows the number is ignored: "User%20s".
    const long width = std::strtol(&word[percent + 1], nullptr, 10);
    if (width > kMaxColumnWidth || width < -kMaxColumnWidth) {
      return fail(
          fmt::format("the width in '{}' is above the limit of {}", printable(word), kMaxColumnWidth));
    }
    items.back().width = static_cast<int>(width);
  }
  return items;
}

Result<std::size_t> find_column(const std::vector<Column>& columns, std::string_view name) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (starts_with_ignoring_case(columns[i].title, name)) return i;
  }
  return fail(fmt::format("Invalid field requested: \"{}\"", printable(name)));
}

std::string titles_text(const std::vector<Column>& columns, std::size_t width) {
  constexpr std::size_t kPerLine = 4;
  std::string text;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool ends_line = (i + 1) % kPerLine == 0 || i + 1 == columns.size();
    text += fmt::format("{:{}}{}", columns[i].title, width, ends_line ? '\n' : ' ');
  }
  return text;
}

}  // namespace allot::cli::accounting
