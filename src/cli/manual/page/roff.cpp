#include "cli/manual/page/roff.h"

#include <fmt/core.h>

#include <utility>

#include "base/text/strings.h"
#include "base/version.h"

namespace allot::cli::manual {
namespace {

// Typeset as they are, these would become dashes, accents and curly quotes, which no shell takes.
std::string literal(char c) {
  switch (c) {
    case '\\': return "\\e";
    case '-': return "\\-";
    case '\'': return "\\(aq";
    case '"': return "\\(dq";
    case '`': return "\\(ga";
    case '~': return "\\(ti";
    case '^': return "\\(ha";
    default: return {c};
  }
}

std::string literal(std::string_view text) {
  std::string roff;
  for (const char c : text) roff += literal(c);
  return roff;
}

std::string with_fonts(std::string_view text) {
  std::string roff;
  bool typed = false;
  for (const char c : text) {
    if (c == '`') {
      typed = !typed;
      roff += typed ? "\\fB" : "\\fR";
    } else if (!typed && (c == '{' || c == '}')) {
      roff += c == '{' ? "\\fI" : "\\fR";
    } else if (!typed && (c == '\'' || c == '\n')) {
      roff += c == '\n' ? ' ' : c;
    } else {
      roff += literal(c);
    }
  }
  return roff;
}

// A line that begins with one of these would be a request.
std::string text_line(const std::string& roff) {
  return (roff.starts_with('.') || roff.starts_with('\'') ? "\\&" : "") + roff + '\n';
}

}  // namespace

Roff::Roff(std::string_view title, std::string_view date)
    : out_(fmt::format(
          ".\\\" Generated from allot's tables.\n.TH {} 1 {} \"allot {}\" \"allot Manual\"\n.nh\n.ad l\n",
          literal(to_upper(title)), date, version())) {}

void Roff::section(std::string_view heading) {
  out_ += fmt::format(".SH {}\n", heading);
  after_heading_ = true;
}

void Roff::subsection(std::string_view heading) {
  out_ += fmt::format(".SS {}\n", literal(heading));
  after_heading_ = true;
}

void Roff::name(std::string_view page, std::string_view purpose) {
  section("NAME");
  fill(literal(page) + " \\- " + with_fonts(purpose));
}

void Roff::paragraph(std::string_view text) {
  begin_paragraph();
  fill(with_fonts(text));
}

void Roff::synopsis(const std::vector<std::string>& forms) {
  section("SYNOPSIS");
  for (const std::string& form : forms) {
    if (&form != &forms.front()) out_ += ".br\n";
    fill(with_fonts(form));
  }
}

void Roff::item(std::string_view tag, std::string_view text) {
  after_heading_ = false;
  out_ += fmt::format(".TP\n.RB \"{}\"\n", with_fonts(tag));
  fill(with_fonts(text));
}

void Roff::example(const std::vector<std::string>& lines) {
  begin_paragraph();
  out_ += ".RS 4\n.nf\n";
  for (const std::string& line : lines) out_ += text_line(literal(line));
  out_ += ".fi\n.RE\n";
}

void Roff::begin_paragraph() {
  if (!std::exchange(after_heading_, false)) out_ += ".PP\n";
}

// roff widens the space after a sentence only at the end of a line, so no line may end with one by chance.
void Roff::fill(std::string_view roff) {
  constexpr std::size_t kWidth = 76;
  std::string line;
  for (const std::string_view word : split(roff, ' ')) {
    if (!line.empty() && line.size() + word.size() >= kWidth) {
      const bool may_end_sentence = std::string_view(".?!)R").find(line.back()) != std::string_view::npos;
      out_ += text_line(std::exchange(line, {}) + (may_end_sentence ? "\\&" : ""));
    }
    line.append(line.empty() ? "" : " ").append(word);
  }
  if (!line.empty()) out_ += text_line(line);
}

}  // namespace allot::cli::manual
