// Writes a page in the macros of man(7), as far as groff and mandoc agree on them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot::cli::manual {

// In the text that it is given, `this` is typed as it stands, and {THIS} is for the reader to fill in.
// Nothing else has a meaning, least of all roff's own marks.
class Roff {
 public:
  // `date` is as in 2030-01-31.
  Roff(std::string_view title, std::string_view date);

  void section(std::string_view heading);
  void subsection(std::string_view heading);
  void name(std::string_view page, std::string_view purpose);
  void paragraph(std::string_view text);
  // Each on a line of its own.
  void synopsis(const std::vector<std::string>& forms);
  void item(std::string_view tag, std::string_view text);
  // The lines are shown as they are.
  void example(const std::vector<std::string>& lines);

  [[nodiscard]] const std::string& text() const { return out_; }

 private:
  void begin_paragraph();
  void fill(std::string_view roff);

  std::string out_;
  bool after_heading_ = false;
};

}  // namespace allot::cli::manual
