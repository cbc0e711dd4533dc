#include "site/text/names.h"

#include <fmt/core.h>

#include "base/text/strings.h"
#include "site/bounds.h"

namespace allot::site {
namespace {

Parsed<std::string> name_with(std::string_view text, std::string_view marks) {
  const auto allowed = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           marks.find(c) != std::string_view::npos;
  };
  text = trim(text);
  if (text.empty()) return mistake("the name is empty", "write one, or leave it out");
  if (text.size() > bounds::kNameBytes)
    return mistake(fmt::format("{} is over {} bytes", in_quotes(text), bounds::kNameBytes), "shorten it");
  if (!std::all_of(text.begin(), text.end(), allowed) || text.front() == '-' || text.front() == '.') {
    return mistake(in_quotes(text) + " cannot be a name",
                   fmt::format("begin with a letter or digit, and use only a-z, A-Z, 0-9 and {}", marks));
  }
  return std::string{text};
}

}  // namespace

Parsed<std::string> simple_name(std::string_view text) { return name_with(text, "_-."); }

Parsed<std::string> folded_name(std::string_view text) { return simple_name(text).map(to_lower); }

Parsed<std::string> unix_name(std::string_view text) {
  if (trim(text).starts_with('@'))
    return mistake(in_quotes(text) + " cannot be a name",
                   "where groups are allowed they have a key of their own, and no @");
  return name_with(text, "_-.@\\$");
}

Parsed<std::string> prose(std::string_view text) {
  if (text.size() > bounds::kTextBytes)
    return mistake(fmt::format("the text is over {} bytes", bounds::kTextBytes), "shorten it");
  std::string line{trim(text)};
  std::replace_if(line.begin(), line.end(), [](char c) { return c == '\n' || c == '\t'; }, ' ');
  if (printable(line) == line && line.find('|') == std::string::npos) return line;
  return mistake("the text has a control character or a |, which would break Slurm's listings", "remove it");
}

}  // namespace allot::site
