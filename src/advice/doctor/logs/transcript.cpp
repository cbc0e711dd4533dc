#include "advice/doctor/logs/transcript.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text/strings.h"

namespace allot::advice {
namespace {

constexpr std::size_t kLineBytes = 4096;
constexpr std::size_t kOverlapBytes = 256;  // of a long line's pieces, so that none cuts a sign in two
constexpr std::size_t kQuotedBytes = 240;

// A hole in a file reads as NULs.
bool is_break(char c) { return c == '\n' || c == '\r' || c == '\0'; }

// How many bytes from `first` hold so many lines.
template <class Iterator>
std::size_t extent_of_lines(const Iterator& first, const Iterator& last, std::size_t count) {
  Iterator at = first;
  for (; count > 0 && at != last; --count)
    at = std::find_if(std::find_if_not(at, last, is_break), last, is_break);
  return static_cast<std::size_t>(at - first);
}

void strip_escapes(std::string& line) {
  static const RE2 escape{R"(\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[ -/]*[0-~]))",
                          RE2::Latin1};
  RE2::GlobalReplace(&line, escape, "");
}

}  // namespace

std::string plain_text(std::string_view line) {
  // Whole characters, but not those that turn the direction of writing.
  static const RE2 good{R"([^\x{202A}-\x{202E}\x{2066}-\x{2069}]+)"};
  std::string text{line};
  strip_escapes(text);
  std::ranges::replace(text, '\t', ' ');
  std::string plain;
  for (re2::StringPiece rest{text}; !rest.empty();) {
    const char* start = rest.data();
    if (RE2::Consume(&rest, good)) {
      plain.append(start, rest.data());
    } else {
      plain += '?';
      rest.remove_prefix(1);
    }
  }
  return printable(plain);
}

Transcript::Transcript(const std::vector<Log>& logs) {
  for (const Log& log : logs) add_log(log);
}

void Transcript::add_log(const Log& log) {
  const auto stretch = static_cast<std::uint32_t>(2 * names_.size());
  names_.push_back(plain_text(log.path.substr(log.path.rfind('/') + 1)));
  const bool is_whole = log.skipped() == 0;
  const std::string joined = is_whole && !log.tail.empty() ? log.head + log.tail : "";
  const std::string_view front = without_bom(joined.empty() ? log.head : joined);
  const std::size_t head_bytes = extent_of_lines(front.begin(), front.end(), kLinesAtEachEnd);
  const std::string_view back = is_whole ? front.substr(head_bytes) : log.tail;
  const std::size_t tail_bytes = extent_of_lines(back.rbegin(), back.rend(), kLinesAtEachEnd);
  if (is_whole && tail_bytes == back.size()) return add_lines(front, {.number = 1, .stretch = stretch});
  has_gaps_ = true;
  add_lines(front.substr(0, head_bytes), {.number = 1, .stretch = stretch});
  add_lines(back.substr(back.size() - tail_bytes), {.stretch = stretch + 1});
}

void Transcript::add_lines(std::string_view bytes, Line first) {
  for (std::size_t at = 0; at < bytes.size();) {
    if (is_break(bytes[at])) {
      first.number += bytes[at++] == '\n' && first.number > 0 ? 1 : 0;
      continue;
    }
    std::size_t end = at;
    // A shell that complains of a Windows line end prints it as it is, before a colon.
    while (end < bytes.size() && (!is_break(bytes[end]) || bytes.substr(end).starts_with("\r: "))) ++end;
    for (; end - at > kLineBytes; at += kLineBytes - kOverlapBytes)
      add_line(bytes.substr(at, kLineBytes), first);
    add_line(bytes.substr(at, end - at), first);
    at = end;
  }
}

void Transcript::add_line(std::string_view bytes, Line line) {
  std::string cleaned;
  if (bytes.find('\x1b') != std::string_view::npos || bytes.find('\r') != std::string_view::npos) {
    for (const char c : bytes) cleaned += c == '\r' ? "^M" : std::string(1, c);
    strip_escapes(cleaned);
    bytes = cleaned;
  }
  if (trim(bytes).empty()) return;
  line.start = static_cast<std::uint32_t>(text_.size());
  line.length = static_cast<std::uint32_t>(bytes.size());
  text_ += bytes;
  lines_.push_back(line);
}

std::string Transcript::quote(std::size_t place) const {
  const Line& line = lines_[place];
  const std::string_view text = trim((*this)[place]);
  // What matters is mostly at one end or the other.
  const std::string shown = text.size() <= kQuotedBytes
                                ? plain_text(text)
                                : plain_text(text.substr(0, kQuotedBytes * 2 / 3)) + " ... " +
                                      plain_text(text.substr(text.size() - (kQuotedBytes / 3)));
  const std::string& name = names_[line.stretch / 2];
  return line.number > 0 ? fmt::format("{}:{}: {}", name, line.number, shown)
                         : fmt::format("{}, near its end: {}", name, shown);
}

}  // namespace allot::advice
