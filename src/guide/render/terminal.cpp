#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/overloaded.h"
#include "base/text/strings.h"
#include "base/text/utf8.h"
#include "guide/render/render.h"

namespace allot::guide {
namespace {

using Kind = Span::Kind;

constexpr std::size_t kIndent = 2;
constexpr std::size_t kGutter = 2;
constexpr std::size_t kTallestRow = 4;  // in lines; beyond that, a table is harder to read than a list
constexpr const char* kStrong = "1";
constexpr const char* kFaint = "2";
constexpr const char* kTyped = "36";

// Part of a line.
struct Run {
  std::string bytes;
  std::size_t columns = 0;
  bool follows_space = true;

  void operator+=(const Run& more) {
    bytes += more.bytes;
    columns += more.columns;
  }
};
using Runs = std::vector<Run>;

Run spaces(std::size_t count) { return {std::string(count, ' '), count}; }

// A number stays with its unit.
std::size_t next_break(std::string_view text, std::string_view breaks, std::size_t from) {
  std::size_t at = text.find_first_of(breaks, from);
  const bool is_number = at != text.npos && at > from && text[at] == ' ' &&
                         text.find_first_not_of("0123456789.", from) == at && text[at - 1] != '.';
  if (is_number) at = text.find_first_of(breaks, at + 1);
  return std::min(at, text.size());
}

// Fills lines with words. One that is longer has a line to itself.
Runs wrapped(const Runs& words, std::size_t columns) {
  Runs lines;
  for (const Run& word : words) {
    const std::size_t gap = word.follows_space ? 1 : 0;
    if (lines.empty() || lines.back().columns + gap + word.columns > columns) {
      lines.push_back(word);
    } else {
      lines.back() += spaces(gap);
      lines.back() += word;
    }
  }
  return lines;
}

class Writer {
 public:
  explicit Writer(Terminal terminal) : terminal_(terminal) {}

  void heading(const Text& title, char rule) {
    gap();
    std::size_t widest = 0;
    for (const Run& each : wrapped(words_of(title, terminal_.columns, kStrong), terminal_.columns)) {
      line(each.bytes);
      widest = std::max(widest, each.columns);
    }
    line(painted(std::string(std::min(widest, terminal_.columns), rule), kFaint).bytes);
  }

  void write(const Block& block) {
    // What is said of a problem stands right beneath it.
    if (!std::exchange(follows_heading_, std::holds_alternative<Subheading>(block))) gap();
    std::visit(
        Overloaded{[&](const Paragraph& each) { paragraph(each.text, ""); },
                   [&](const Subheading& each) {
                     paragraph(say(terminal_.colour ? "{}" : "{}:", {each.title}), "", kStrong);
                   },
                   [&](const Bullets& list) {
                     for (const Text& item : list.items) paragraph(item, "  - ");
                   },
                   [&](const Table& each) { table(each); }, [&](const Listing& each) { listing(each); }},
        block);
  }

  [[nodiscard]] std::string take() { return std::move(out_); }

 private:
  using Cells = std::vector<Runs>;

  [[nodiscard]] Run painted(const std::string& text, const char* paint) const {
    const bool is_painted = terminal_.colour && paint != nullptr && !text.empty();
    return {is_painted ? "\x1b[" + std::string(paint) + 'm' + text + "\x1b[0m" : text,
            count_characters(text)};
  }

  // With no colour, backquotes show where code begins and ends.
  [[nodiscard]] std::string shown_as(const Span& span, bool marks_code) const {
    return span.kind == Kind::code && marks_code && !terminal_.colour ? '`' + span.text + '`' : span.text;
  }

  // Code stays in one piece if it has no more than `longest` columns. A name may break after a comma.
  [[nodiscard]] Runs words_of(const Text& text, std::size_t longest, const char* paint = nullptr,
                              bool marks_code = true) const {
    Runs words;
    bool is_open = false;  // the last word goes on
    bool follows_space = true;
    for (const Span& span : text.spans()) {
      const bool is_code = span.kind == Kind::code;
      const std::string shown = shown_as(span, marks_code);
      const char* breaks = span.kind == Kind::name ? " ," : " ";
      if (is_code && count_characters(shown) <= longest) breaks = "";
      for (std::size_t from = 0; from < shown.size();) {
        const std::size_t at = next_break(shown, breaks, from);
        const bool is_comma = at < shown.size() && shown[at] == ',';
        const Run piece =
            painted(shown.substr(from, at - from + (is_comma ? 1 : 0)), is_code ? kTyped : paint);
        if (!piece.bytes.empty() && !std::exchange(is_open, true))
          words.push_back({.follows_space = follows_space});
        if (!piece.bytes.empty()) words.back() += piece;
        is_open = is_open && at == shown.size();
        follows_space = !is_comma;
        from = at + 1;
      }
    }
    return words;
  }

  // A cell that is all code is there to be copied.
  [[nodiscard]] Runs words_of_cell(const Text& cell, const char* paint = nullptr) const {
    const bool is_code = cell.spans().size() == 1 && cell.spans().front().kind == Kind::code;
    return words_of(cell, is_code ? SIZE_MAX : terminal_.columns / 2, paint, !is_code);
  }

  void gap() {
    if (!out_.empty() && !out_.ends_with("\n\n")) out_ += '\n';
  }

  void line(std::string_view text) { out_.append(text.substr(0, text.find_last_not_of(' ') + 1)) += '\n'; }

  // `lead` begins the first line, and the others are indented as far.
  void hang(const Runs& words, const Run& lead) {
    std::string before = lead.bytes;
    for (const Run& each : wrapped(words, terminal_.columns - std::min(lead.columns, terminal_.columns)))
      line(std::exchange(before, spaces(lead.columns).bytes) + each.bytes);
  }

  void paragraph(const Text& text, const std::string& lead, const char* paint = nullptr) {
    hang(words_of(text, terminal_.columns - lead.size() - 2, paint), painted(lead, nullptr));
  }

  void listing(const Listing& listing) {
    paragraph(listing.caption, "");
    // A script must begin its lines with #SBATCH, so it is not indented, and can be copied as it is.
    const bool is_script = listing.lines.size() > 1;
    if (is_script) gap();
    for (const std::string& each : listing.lines)
      line(spaces(is_script ? 0 : kIndent).bytes + painted(each, kTyped).bytes);
  }

  // As wide as each column's cells, less what the widest must give up. Nothing if they cannot fit.
  [[nodiscard]] std::optional<std::vector<std::size_t>> widths_of(const std::vector<Cells>& rows) const {
    std::vector<std::size_t> widths(rows.front().size());
    std::vector<std::size_t> least(widths.size());
    for (const Cells& row : rows) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        for (const Run& word : row[column]) least[column] = std::max(least[column], word.columns);
        for (const Run& whole : wrapped(row[column], terminal_.columns))
          widths[column] = std::max(widths[column], whole.columns);
      }
    }
    const std::size_t margins = kIndent + kGutter * (widths.size() - 1);
    while (std::accumulate(widths.begin(), widths.end(), margins) > terminal_.columns) {
      std::size_t roomiest = 0;
      for (std::size_t column = 1; column < widths.size(); ++column) {
        if (widths[column] - least[column] >= widths[roomiest] - least[roomiest]) roomiest = column;
      }
      if (widths[roomiest] == least[roomiest]) return std::nullopt;
      --widths[roomiest];
    }
    return widths;
  }

  // False, with nothing written, if it would be too wide or too tall.
  bool grid(std::vector<Cells> rows) {
    const auto widths = widths_of(rows);
    if (!widths) return false;
    for (Cells& row : rows) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        row[column] = wrapped(row[column], (*widths)[column]);
        if (row[column].size() > kTallestRow) return false;
      }
    }
    for (const Cells& row : rows) {
      const std::size_t height = std::ranges::max(row, {}, &Runs::size).size();
      for (std::size_t at = 0; at < height; ++at) {
        Run text = spaces(kIndent);
        for (std::size_t column = 0; column < row.size(); ++column) {
          const Run cell = at < row[column].size() ? row[column][at] : Run{};
          text += cell;
          text += spaces((*widths)[column] - cell.columns + kGutter);
        }
        line(text.bytes);
      }
    }
    return true;
  }

  // Each row as a title, with its other cells beneath.
  void records(const Table& table) {
    const bool has_labels = table.headings.size() > 2;
    for (const Texts& row : table.rows) {
      hang(words_of_cell(row.front(), kStrong), spaces(kIndent));
      for (std::size_t column = 1; column < row.size(); ++column) {
        Run lead = spaces(2 * kIndent);
        if (has_labels) lead += painted(table.headings[column] + ": ", kFaint);
        hang(words_of_cell(row[column]), lead);
      }
    }
  }

  void table(const Table& table) {
    std::vector<Cells> rows(1);
    for (const std::string& each : table.headings)
      rows.front().push_back(words_of_cell(terminal_.colour ? each : to_upper(each), kFaint));
    for (const Texts& row : table.rows) {
      Cells& cells = rows.emplace_back();
      for (const Text& cell : row) cells.push_back(words_of_cell(cell));
    }
    if (!grid(std::move(rows))) records(table);
  }

  Terminal terminal_;
  std::string out_;
  bool follows_heading_ = false;
};

}  // namespace

std::string as_text(const Document& document, Terminal terminal) {
  constexpr std::size_t kNarrowest = 20;
  terminal.columns = std::max(terminal.columns, kNarrowest);
  Writer writer{terminal};
  writer.heading(document.title, '=');
  for (const Text& each : document.introduction) writer.write(Paragraph{each});
  for (const Section& section : document.sections) {
    if (document.sections.size() > 1) writer.heading(section.title, '-');
    for (const Block& block : section.blocks) writer.write(block);
  }
  return writer.take();
}

}  // namespace allot::guide
