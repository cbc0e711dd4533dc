// A document with no form yet: sections of paragraphs, tables and listings. render/render.h gives it one.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace allot::guide {

struct Span {
  enum class Kind : std::uint8_t {
    prose,
    name,  // of a host, a partition, a path
    code,  // to be typed, or printed by a program
  };
  Kind kind = Kind::prose;
  std::string text;
};

// One line of any length. It never has a control character, an empty span, or two spans of a kind in a row.
// A string that goes into it is taken as it is, and never as markup. One of over 2 KiB is cut.
class Text {
 public:
  Text() = default;
  Text(Span::Kind kind, std::string_view text);
  // NOLINTBEGIN(google-explicit-constructor): a table's row is a list of strings and texts
  Text(const std::string& prose) : Text(Span::Kind::prose, prose) {}
  Text(const char* prose) : Text(Span::Kind::prose, prose) {}
  // NOLINTEND(google-explicit-constructor)

  Text& operator+=(const Text& more);

  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] bool empty() const { return spans_.empty(); }
  [[nodiscard]] std::string plain() const;

 private:
  std::vector<Span> spans_;
};

using Texts = std::vector<Text>;

[[nodiscard]] inline Text name(std::string_view text) { return {Span::Kind::name, text}; }
[[nodiscard]] inline Text code(std::string_view text) { return {Span::Kind::code, text}; }
// What stands between two backquotes becomes code.
[[nodiscard]] Text with_code(std::string_view text);
// The same for the guide's own words, in which each {} stands for the next part. A part within backquotes
// becomes code too. Requires: there are as many parts.
[[nodiscard]] Text say(const char* pattern, std::initializer_list<Text> parts = {});

struct Paragraph {
  Text text;
};

struct Subheading {
  Text title;
};

struct Bullets {
  Texts items;
};

struct Table {
  std::vector<std::string> headings;
  std::vector<Texts> rows;  // each as long as the headings; its first cell says what it is about
};

// Lines to copy. They have no control character.
struct Listing {
  Text caption;  // ends in a colon
  std::vector<std::string> lines;
};

using Block = std::variant<Paragraph, Subheading, Bullets, Table, Listing>;

struct Section {
  std::string title;  // the guide's own words, as are a table's headings
  std::vector<Block> blocks;

  // Each leaves out what is empty, be it a text, a column or the whole.
  void add(Text paragraph);
  void add(Bullets bullets);
  void add(Table table);

  // For links to it. It is what GitHub makes of the title.
  [[nodiscard]] std::string id() const;
};

struct Document {
  Text title;
  Texts introduction;
  std::vector<Section> sections;  // the first fits on one page with the introduction
};

}  // namespace allot::guide
