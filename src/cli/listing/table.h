// Sorts and prints the lines of a listing, given the fields that its kind of line has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/listing/layout.h"

namespace allot::cli {

struct SortValue {
  std::int64_t number = 0;
  std::string text;

  friend auto operator<=>(const SortValue&, const SortValue&) = default;
};

// By the first node. Puts "n2" before "n10", and no nodes last.
[[nodiscard]] SortValue node_order(std::string_view hostlist);

// The indexes of `values` in sorted order; those of equal values stay ascending.
[[nodiscard]] std::vector<std::size_t> sorted_indexes(const std::vector<SortValue>& values, bool descending);

template <class LineType>
struct Field {
  using Line = LineType;

  char letter = 0;        // for -o and --sort; 0 for none
  std::string_view word;  // for -O, in any letter case; empty for none
  std::string_view heading;
  std::string (*text)(const Line&) = nullptr;
  SortValue (*order)(const Line&) = nullptr;  // null to sort by the text
  Overflow overflow = Overflow::cut;
  std::string_view constant;  // in place of `text`, for something that never varies in allot

  [[nodiscard]] std::string text_of(const Line& line) const {
    return text != nullptr ? text(line) : std::string(constant);
  }
  [[nodiscard]] SortValue order_of(const Line& line) const {
    return order != nullptr ? order(line) : SortValue{0, text_of(line)};
  }
};

// In the templates below, F is a Field, or derived from one.

template <class F>
[[nodiscard]] const F* find_by_letter(std::span<const F> fields, char letter) {
  const auto found =
      std::find_if(fields.begin(), fields.end(), [&](const F& f) { return f.letter == letter; });
  return letter != 0 && found != fields.end() ? &*found : nullptr;
}

template <class F>
[[nodiscard]] const F* find_by_word(std::span<const F> fields, std::string_view word) {
  const auto found = std::find_if(fields.begin(), fields.end(),
                                  [&](const F& f) { return equals_ignoring_case(f.word, word); });
  return !word.empty() && found != fields.end() ? &*found : nullptr;
}

// What "%all" stands for: "%a|%b|...|%A|...", of the letters that there are.
template <class F>
[[nodiscard]] std::string every_letter(std::span<const F> fields) {
  std::string format;
  for (const char letter : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    if (find_by_letter(fields, letter) != nullptr) format.append(format.empty() ? "%" : "|%") += letter;
  }
  return format;
}

// Keeps the order of lines that are equal in it. For several keys, sort by the least significant first.
template <class Line, class Order>
void sort_lines(std::vector<Line>& lines, const Order& order, bool descending) {
  std::vector<SortValue> values;
  values.reserve(lines.size());
  for (const Line& line : lines) values.push_back(order(line));
  std::vector<Line> sorted;
  sorted.reserve(lines.size());
  for (const std::size_t index : sorted_indexes(values, descending))
    sorted.push_back(std::move(lines[index]));
  lines = std::move(sorted);
}

// `append` adds the text of one item to a string.
void print_in_blocks(const auto& items, const auto& append) {
  constexpr std::size_t kBytesPerWrite = 1 << 16;
  std::string out;
  for (const auto& item : items) {
    append(out, item);
    if (out.size() < kBytesPerWrite) continue;
    print(out);
    out.clear();
  }
  print(out);
}

// A layout whose fields have been looked up.
template <class F>
class Table {
 public:
  struct Column {
    ColumnSpec spec;
    const F* field = nullptr;  // null if there is no such field
  };

  Table(Layout layout, std::span<const F> fields) : prefix_(std::move(layout.prefix)) {
    for (ColumnSpec& spec : layout.columns) {
      const F* field = layout.naming == Layout::Naming::words ? find_by_word(fields, spec.field)
                                                              : find_by_letter(fields, spec.field[0]);
      columns_.push_back({std::move(spec), field});
    }
  }

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

  void print_header() const {
    std::string out;
    append_line(out, [](const F& field) { return std::pair{field.heading, Overflow::cut}; });
    print(out);
  }

  void append(std::string& out, const typename F::Line& line) const {
    append_line(out, [&](const F& field) { return std::pair{field.text_of(line), field.overflow}; });
  }

  void print_lines(const std::vector<typename F::Line>& lines) const {
    print_in_blocks(lines, [&](std::string& out, const auto& line) { append(out, line); });
  }

 private:
  void append_line(std::string& out, const auto& cell_of) const {
    out += prefix_;
    for (const Column& column : columns_) {
      if (column.field == nullptr) {
        out += column.spec.as_written;
      } else {
        const auto [text, overflow] = cell_of(*column.field);
        append_cell(out, text, column.spec, overflow);
      }
    }
    out += '\n';
  }

  std::string prefix_;
  std::vector<Column> columns_;
};

}  // namespace allot::cli
