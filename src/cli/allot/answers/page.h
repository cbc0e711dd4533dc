// An answer as text, laid out for where it goes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot::cli {

struct Look {
  std::size_t width = 0;  // 0 leaves each paragraph on one line, for programs
  bool colour = false;
};
// By the terminal, COLUMNS, NO_COLOR and TERM.
[[nodiscard]] Look look_of_stdout();

enum class Tone : std::uint8_t { plain, strong, good, doubtful, bad, faint, typed };

// Whatever it is given, no control character reaches the text but its own.
class Page {
 public:
  explicit Page(Look look) : look_(look) {}

  // One blank line, however often it is asked for.
  void gap();
  // `lead` begins the first line, and the others are indented as far.
  void paragraph(std::string_view text, std::string_view lead = "", Tone tone = Tone::plain);
  // Never wrapped, so that it can be copied.
  void line(std::string_view text, std::string_view lead = "", Tone tone = Tone::plain);
  // "PURPOSE:", and below it what to type.
  void step(std::string_view purpose, std::string_view command);
  // The first row is the heading. The first column is set to the left, and the others to the right.
  void table(const std::vector<std::vector<std::string>>& rows);

  [[nodiscard]] std::size_t width() const { return look_.width; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  Look look_;
  std::string text_;
};

}  // namespace allot::cli
