#include "site/text/syntax.h"

#include <fmt/core.h>

#include "base/text/strings.h"
#include "site/bounds.h"

namespace allot::site {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kKeyCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

bool has(std::string_view text, std::string_view part) { return text.find(part) != kNone; }

// Of the string or comment that `text` begins with.
std::size_t literal_bytes(std::string_view text) {
  if (text.front() == '#') return std::min(text.find('\n'), text.size());
  const char quote = text.front();
  const std::string fence(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  for (std::size_t at = fence.size(); at < text.size(); ++at) {
    if (text[at] == '\n' && fence.size() == 1) return at;
    if (text[at] == '\\' && quote == '"' && !text.substr(at + 1).starts_with('\n')) {
      ++at;
    } else if (text.substr(at).starts_with(fence)) {
      return fence.size() == 1 ? at + 1 : std::min(text.find_first_not_of(quote, at), text.size());
    }
  }
  return text.size();
}

struct Nesting {
  std::size_t open = 0;             // brackets and braces, at the end
  std::size_t too_deep_at = kNone;  // offset
};

Nesting nesting_of(std::string_view text) {
  Nesting nesting;
  std::size_t dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'' || c == '#') at += literal_bytes(text.substr(at)) - 1;
    if (c == '[' || c == '{') ++nesting.open;
    if ((c == ']' || c == '}') && nesting.open > 0) --nesting.open;
    if (c == '.') ++dots;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (std::max(nesting.open, dots) > bounds::kNesting) return {nesting.open, at};
  }
  return nesting;
}

std::size_t start_of_line(std::string_view text, std::uint32_t line) {
  std::size_t start = 0;
  for (; line > 1 && start < text.size(); --line)
    start = std::min(text.find('\n', start), text.size() - 1) + 1;
  return start;
}

// A line that is meant as key = value.
struct Entry {
  std::string_view key;
  std::string_view value;
  bool has_colon = false;  // as in YAML
};

std::optional<Entry> entry_of(std::string_view line) {
  const std::size_t sign = line.find_first_of("=:");
  const std::string_view key = trim(line.substr(0, sign));
  if (sign == kNone || key.empty() || key.find_first_not_of(kKeyCharacters) != kNone) return std::nullopt;
  return Entry{key, trim(cut(line.substr(sign + 1), '#').first), line[sign] == ':'};
}

std::string fix_for_value(std::string_view key, std::string_view value) {
  if (has(value, "“") || has(value, "”") || has(value, "‘") || has(value, "’"))
    return "use straight quotes, \", in place of the curly ones";
  if (has(value, "\u00a0")) return "replace the no-break space on this line with an ordinary one";
  if (value.empty()) return "give it a value, or remove the line";
  if (value.starts_with('[')) return R"(write a list as ["one", "two"])";
  if (value.starts_with('{')) return "write a table on one line, as { one = 1, two = \"2 GB\" }";
  if (has(value, "\\")) return "put text with backslashes in single quotes";
  if (value.find_first_of("\"'") != kNone) return R"(write text as "one", and a list as ["one", "two"])";
  if (has(value, "=") && has(value, " "))
    return "unlike slurm.conf, this file has one key = value on each line";
  if (value.find_first_not_of("0123456789,") == kNone)
    return "write a number with no leading 0 and no comma, as 1500 or 1.5";
  if (equals_ignoring_case(value, "true") || equals_ignoring_case(value, "false"))
    return fmt::format("write {} = {}", key, to_lower(value));
  return fmt::format("put the value in quotes: {} = {}", key, in_quotes(value));
}

std::string fix_for_line(std::string_view line) {
  if (has(line, "\u00a0")) return "replace the no-break space on this line with an ordinary one";
  if (line.starts_with('['))
    return "a heading is [partitions.NAME] or [[nodes]], with an unusual NAME in quotes";
  if (line.starts_with(';') || line.starts_with("//")) return "a comment begins with #";
  if (line.starts_with("```")) return "remove this line, which is Markdown's";
  return "a line is key = value, a [heading] or a # comment";
}

}  // namespace

bool fit_for_parser(std::string_view text, Findings& findings) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.substr(0, 2).find('\0') != kNone) {
    findings.error({1, 1}, "the file is in UTF-16, or is not text", "save it as UTF-8");
    return false;
  }
  const std::size_t at = nesting_of(text).too_deep_at;
  if (at == kNone) return true;
  const std::string_view before = text.substr(0, at);
  findings.error({static_cast<std::uint32_t>(std::count(before.begin(), before.end(), '\n') + 1),
                  static_cast<std::uint32_t>(at - (before.rfind('\n') + 1) + 1)},
                 fmt::format("this is nested more than {} deep", bounds::kNesting),
                 "close the brackets above; an account's place in the tree is given by its parent");
  return false;
}

bool report_and_mend(std::string& text, Place place, std::string_view complaint, Findings& findings) {
  if (has(complaint, "utf-8")) {
    findings.error(place, "there are bytes here or just below that are not UTF-8", "save the file as UTF-8");
    return false;
  }
  const std::size_t start = start_of_line(text, place.line);
  const std::size_t length = std::min(text.find('\n', start), text.size()) - start;
  const std::string_view line = trim(std::string_view{text}.substr(start, length));
  const std::string message =
      "this is not TOML: " + std::string{trim(cut(complaint, ':').second.value_or(complaint))};
  if (nesting_of(std::string_view{text}.substr(0, start)).open > 0) {
    findings.error(place, message, "look for a missing comma, quote or closing bracket, here or just above");
    return false;
  }

  const auto entry = entry_of(line);
  // Without its heading, the lines below would be taken for another table's.
  const bool can_mend =
      !line.starts_with('[') && nesting_of(line).open == 0 && !has(line, R"(""")") && !has(line, "'''");
  std::string harmless;
  if (has(complaint, "cannot redefine")) {
    findings.error(
        place, in_quotes(entry ? entry->key : line) + " is given twice",
        entry ? "keep one of the two" : "merge the two; only [[nodes]] is repeated, and has double brackets");
  } else if (!entry) {
    findings.error(place, message, fix_for_line(line));
  } else if (entry->has_colon) {
    findings.error(place, message, fmt::format("write = after {}, not a colon", entry->key));
    harmless = std::string{entry->key} + " = 0";
  } else {
    const auto column = static_cast<std::uint32_t>(entry->value.data() - text.data() - start + 1);
    findings.error({place.line, entry->value.empty() ? place.column : column},
                   fmt::format("the value of {} is not TOML", entry->key),
                   fix_for_value(entry->key, entry->value));
    harmless = std::string{entry->key} + " = 0";
  }
  if (can_mend) text.replace(start, length, harmless);
  return can_mend;
}

}  // namespace allot::site
