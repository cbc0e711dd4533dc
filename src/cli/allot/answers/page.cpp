#include "cli/allot/answers/page.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/ids.h"
#include "base/text/strings.h"
#include "base/text/utf8.h"
#include "cli/allot/shell.h"

namespace allot::cli {
namespace {

constexpr std::size_t kNarrowest = 30;
constexpr std::size_t kWidest = 110;  // a longer line is hard to read

// Its words, but that a number stays with its unit, and `something to type` stays whole if it is short.
std::vector<std::string> unbroken_parts(std::string_view text, std::size_t longest) {
  constexpr std::array<std::string_view, 5> kUnits{"s", "min", "h", "day", "days"};
  std::vector<std::string> parts;
  for (const std::string_view word : split(text, ' ')) {
    const std::string_view last = parts.empty() ? std::string_view{} : parts.back();
    const bool is_unit = !last.empty() && last.back() >= '0' && last.back() <= '9' &&
                         std::ranges::count(kUnits, word.substr(0, word.find_first_of(".,;:)"))) > 0;
    if (last.size() + word.size() < longest && (is_unit || std::ranges::count(last, '`') % 2 == 1)) {
      parts.back().append(" ").append(word);
    } else {
      parts.emplace_back(word);
    }
  }
  return parts;
}

}  // namespace

Look look_of_stdout() {
  const bool is_terminal = ::isatty(STDOUT_FILENO) != 0;
  std::size_t width = parse_u32(variable("COLUMNS")).value_or(0);
  if (winsize size{}; is_terminal && width == 0)
    width = ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  return {width == 0 ? 0 : std::clamp(width, kNarrowest, kWidest),
          is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb"};
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Page::paragraph(std::string_view text, std::string_view lead, Tone tone) {
  std::string before{lead};
  std::string words;
  for (const std::string& word : unbroken_parts(text, look_.width / 2)) {
    if (look_.width > 0 && !words.empty() &&
        count_characters(before) + count_characters(words) + 1 + count_characters(word) > look_.width) {
      line(std::exchange(words, {}), before, tone);
      before.assign(count_characters(lead), ' ');
    }
    words.append(words.empty() ? "" : " ").append(word);
  }
  if (!words.empty()) line(words, before, tone);
}

void Page::line(std::string_view text, std::string_view lead, Tone tone) {
  constexpr std::array kCodes{"", "1", "1;32", "1;33", "1;31", "2", "36"};  // by Tone
  const bool is_painted = look_.colour && tone != Tone::plain;
  text_ += is_painted ? fmt::format("{}\x1b[{}m{}\x1b[0m\n", lead, kCodes.at(number(tone)), printable(text))
                      : fmt::format("{}{}\n", lead, printable(text));
}

void Page::step(std::string_view purpose, std::string_view command) {
  paragraph(std::string(purpose) + ':');
  line(command, "  ", Tone::typed);
}

void Page::table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], count_characters(row[column]));
  }
  for (const auto& row : rows) {
    std::string text = fmt::format("{:<{}}", row.front(), widths.front());
    for (std::size_t column = 1; column < widths.size(); ++column)
      text += fmt::format("  {:>{}}", row[column], widths[column]);
    line(text.substr(0, text.find_last_not_of(' ') + 1), "  ",
         &row == rows.data() ? Tone::faint : Tone::plain);
  }
}

}  // namespace allot::cli
