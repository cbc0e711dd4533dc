#include "guide/document.h"

#include <algorithm>

#include "base/check.h"
#include "base/text/strings.h"
#include "base/text/utf8.h"

namespace allot::guide {
namespace {

constexpr std::size_t kLongestSpanBytes = 2048;

std::string one_line(std::string_view text) {
  std::string line{whole_characters(text, kLongestSpanBytes)};
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return printable(line) + (line.size() < text.size() ? "..." : "");
}

void erase_column(Table& table, std::ptrdiff_t column) {
  table.headings.erase(table.headings.begin() + column);
  for (Texts& row : table.rows) row.erase(row.begin() + column);
}

}  // namespace

Text::Text(Span::Kind kind, std::string_view text) {
  if (!text.empty()) spans_.push_back({kind, one_line(text)});
}

Text& Text::operator+=(const Text& more) {
  for (const Span& span : more.spans_) {
    if (spans_.empty() || spans_.back().kind != span.kind) {
      spans_.push_back(span);
    } else {
      spans_.back().text += span.text;
    }
  }
  return *this;
}

std::string Text::plain() const {
  std::string all;
  for (const Span& span : spans_) all += span.text;
  return all;
}

Text with_code(std::string_view text) {
  Text marked;
  for (;;) {
    const auto [before, rest] = cut(text, '`');
    const auto [within, after] = cut(rest.value_or(""), '`');
    if (!after || within.empty()) break;
    marked += Text{Span::Kind::prose, before};
    marked += code(within);
    text = *after;
  }
  return marked += Text{Span::Kind::prose, text};
}

Text say(const char* pattern, std::initializer_list<Text> parts) {
  Text said;
  const Text* next = parts.begin();
  for (const Text marked = with_code(pattern); const Span& span : marked.spans()) {
    std::string_view rest = span.text;
    for (std::size_t at = 0; (at = rest.find("{}")) != std::string_view::npos; rest.remove_prefix(at + 2)) {
      ALLOT_CHECK(next != parts.end());
      said += Text{span.kind, rest.substr(0, at)};
      said += span.kind == Span::Kind::code ? code(next->plain()) : *next;
      ++next;
    }
    said += Text{span.kind, rest};
  }
  ALLOT_CHECK(next == parts.end());
  return said;
}

void Section::add(Text paragraph) {
  if (!paragraph.empty()) blocks.emplace_back(Paragraph{std::move(paragraph)});
}

void Section::add(Bullets bullets) {
  std::erase_if(bullets.items, [](const Text& item) { return item.empty(); });
  if (!bullets.items.empty()) blocks.emplace_back(std::move(bullets));
}

void Section::add(Table table) {
  if (table.rows.empty()) return;
  for (std::size_t column = table.headings.size(); column-- > 1;) {
    if (std::ranges::all_of(table.rows, [&](const Texts& row) { return row.at(column).empty(); }))
      erase_column(table, static_cast<std::ptrdiff_t>(column));
  }
  blocks.emplace_back(std::move(table));
}

std::string Section::id() const {
  std::string slug = to_lower(title);
  std::erase_if(slug, [](char c) { return c != ' ' && (c < 'a' || c > 'z'); });
  std::ranges::replace(slug, ' ', '-');
  return slug;
}

}  // namespace allot::guide
