#include "advice/paths/mentions.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/among.h"
#include "base/text/strings.h"
#include "model/limits.h"

namespace allot::advice {
namespace {

using Variables = std::map<std::string, std::string, std::less<>>;

constexpr std::size_t kMostReplacedBytes = 16 << 20;
constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr std::string_view kEndsOfWord = " \t\r;&|()<>`";

std::string_view leading_name(std::string_view text) {
  return text.substr(0, text.find_first_not_of(kNameLetters));
}

// The NAME of "NAME=value". Empty for any other word.
std::string_view assigned_by(std::string_view word) {
  const std::string_view name = leading_name(word);
  return word.substr(name.size()).starts_with('=') ? name : "";
}

// "--in=/a", "/a,/b" and a quoted "cp /a /b" all have paths in them. "host:/a" and "https://a" do not.
std::vector<std::string_view> paths_in(std::string_view word) {
  const bool is_search_path = assigned_by(word).ends_with("PATH");
  std::vector<std::string_view> paths;
  while (!word.empty()) {
    const std::string_view piece = word.substr(0, word.find_first_of(" \t=,;'\"[<>("));
    word.remove_prefix(std::min(word.size(), piece.size() + 1));
    if (!piece.starts_with('/') && !is_search_path) continue;
    // What follows the colon of a container's "/from:/to" is no path on the node.
    for (const std::string_view part : split(is_search_path ? piece : cut(piece, ':').first, ':')) {
      if (part.starts_with('/')) paths.push_back(part);
    }
  }
  return paths;
}

struct Word {
  std::string text;
  bool is_redirected = false;  // it follows < or >
};

class Reader {
 public:
  explicit Reader(const std::vector<std::string>& environment) {
    for (const std::string& each : environment) assign(each);
  }

  // A quotation is taken to end with its line, so that an apostrophe in a here-document does no harm.
  void read_line(std::string_view line) {
    ++line_number_;
    rest_ = line;
    bool is_redirected = false;
    while (!rest_.empty() && rest_.front() != '#' && rest_ != "\\") {
      if (kEndsOfWord.find(rest_.front()) == std::string_view::npos) {
        hear({take_word(), std::exchange(is_redirected, false)});
        continue;
      }
      const char sign = take();
      is_redirected = is_redirected || sign == '<' || sign == '>';
      if (std::string_view{";&|()`"}.find(sign) != std::string_view::npos) program_.clear();
      // What follows a command's output, as in "$(pwd)/data", does not begin at the root.
      if ((sign == ')' || sign == '`') && rest_.starts_with('/')) take_word();
    }
    if (rest_ != "\\") program_.clear();
  }

  [[nodiscard]] std::vector<Mention> result() && { return std::move(found_); }

 private:
  char take() {
    const char first = rest_.front();
    rest_.remove_prefix(1);
    return first;
  }

  std::string take_word() {
    std::string word;
    char quote = '\0';
    while (!rest_.empty() && (quote != '\0' || kEndsOfWord.find(rest_.front()) == std::string_view::npos)) {
      if (rest_ == "\\") break;
      const char next = take();
      if (next == quote || (quote == '\0' && (next == '"' || next == '\''))) {
        quote = next == quote ? '\0' : next;
      } else if (next == '\\' && quote != '\'') {
        word += take();
      } else if (next == '$' && quote != '\'') {
        word += take_variable();
      } else {
        word += next == '~' && quote == '\0' && means_home(word) ? value_of("HOME") : std::string(1, next);
      }
    }
    return word;
  }

  [[nodiscard]] bool means_home(const std::string& before) const {
    return (before.empty() || before.ends_with('=')) && leading_name(rest_).empty();
  }

  // What follows a $: "NAME", "{NAME}" or "{NAME:-default}".
  std::string take_variable() {
    if (!rest_.starts_with('{')) {
      const std::string_view name = leading_name(rest_);
      rest_.remove_prefix(name.size());
      return value_of(name);
    }
    const auto [inside, after] = cut(rest_.substr(1), '}');
    rest_ = after.value_or("");
    const std::string_view name = leading_name(inside);
    const std::string_view operation = inside.substr(name.size());
    const bool has_default = operation.starts_with(":-") || operation.starts_with(":=");
    // An argument may well be given.
    if (has_default && !variables_.contains(name) && !parse_u32(name))
      return std::string(operation.substr(2));
    return operation.empty() || has_default || operation.starts_with(":?") ? value_of(name) : "${}";
  }

  // An unknown one stays as it is written, so that "$UNKNOWN/data" is not taken for "/data".
  std::string value_of(std::string_view name) {
    const auto found = variables_.find(name);
    if (found == variables_.end() || replaced_bytes_ > kMostReplacedBytes) return '$' + std::string(name);
    replaced_bytes_ += found->second.size();
    return found->second;
  }

  // What a search path had before the script is none of the script's doing.
  void assign(std::string_view assignment) {
    const std::string name{assigned_by(assignment)};
    if (name.empty()) return;
    const std::string_view value = assignment.substr(name.size() + 1);
    const bool is_known = value.size() <= limits::kPathBytes &&
                          (!name.ends_with("PATH") || value.find(':') == std::string_view::npos) &&
                          (!value.empty() || (!rest_.starts_with('(') && !rest_.starts_with('`')));
    variables_[name] = is_known ? std::string(value) : '$' + name;
  }

  void hear(const Word& word) {
    const bool may_assign =
        program_.empty() || is_among(program_, {"export", "declare", "local", "readonly"});
    if (may_assign && !word.is_redirected && !assigned_by(word.text).empty()) {
      assign(word.text);
      if (program_ == "export" || assigned_by(word.text).ends_with("PATH")) note_paths(word.text);
      return;
    }
    if (program_.empty() && !is_among(word.text, {"if", "then", "else", "do", "!", "{", "time"}))
      program_ = word.text;
    if (program_ == "ssh" && !word.is_redirected) return;
    if (word.is_redirected || !is_among(program_, {"echo", "printf", "[", "[[", "test"}))
      note_paths(word.text);
  }

  void note_paths(std::string_view word) {
    for (const std::string_view path : paths_in(word)) {
      if (found_.size() < kMostMentions && path.size() <= limits::kPathBytes && seen_.emplace(path).second)
        found_.push_back({std::string(path), line_number_});
    }
  }

  Variables variables_;
  std::size_t replaced_bytes_ = 0;
  std::uint32_t line_number_ = 0;
  std::string_view rest_;  // of the line
  std::string program_;    // of the command in hand
  std::set<std::string> seen_;
  std::vector<Mention> found_;
};

}  // namespace

std::vector<Mention> paths_mentioned(std::string_view script, const std::vector<std::string>& environment) {
  Reader reader{environment};
  for (std::optional<std::string_view> rest = script; rest;) {
    std::string_view line;
    std::tie(line, rest) = cut(*rest, '\n');
    reader.read_line(line);
  }
  return std::move(reader).result();
}

}  // namespace allot::advice
