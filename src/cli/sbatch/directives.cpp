#include "cli/sbatch/directives.h"

#include <fmt/core.h>

#include <cctype>
#include <tuple>
#include <utility>

#include "base/text/strings.h"
#include "model/limits.h"

namespace allot::cli::sbatch {
namespace {

using submit::Mistake;

constexpr std::string_view kMark = "#SBATCH";
constexpr std::string_view kOwnMark = "#ALLOT";
// As in Slurm, other systems' directives are read this many commands into the script.
constexpr std::size_t kForeignReach = 100;

struct Line {
  std::string_view script;
  std::uint32_t number = 0;
  std::string_view text;
};

tl::unexpected<Mistake> fatal(const Line& line, std::string_view what, std::string_view rest,
                              std::string advice) {
  return submit::mistake(
      {fmt::format("{}: line {}: {} in [{}]", line.script, line.number, what, rest), std::move(advice)}, 1,
      Mistake::Form::fatal);
}

// Quotes group and are removed, a backslash keeps the next character, and an unquoted '#' ends the line.
// As in Slurm, there are no empty words.
// Gives the word that a '#' has cut short, from its start to the next space, if there is one.
Result<std::string_view, Mistake> add_words(Words& words, const Line& line, std::string_view mark) {
  const std::string_view text = line.text.substr(mark.size());
  if (text.starts_with(':'))
    return fatal(line, "Unexpected `:`", text, fmt::format("write {} with no colon", mark));
  std::string word;
  const auto end_word = [&] {
    if (!word.empty()) words.push_back({std::exchange(word, {}), line.number});
  };
  char quote = 0;
  std::size_t gap = 0;  // the space before this word
  std::size_t at = 0;
  for (; at < text.size() && (quote != 0 || text[at] != '#'); ++at) {
    const char c = text[at];
    if (c == '\\') {
      word += text.substr(at + 1, 1);
      ++at;
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      end_word();
      gap = at;
    } else {
      word += c;
    }
  }
  if (quote != 0) {
    return fatal(line, fmt::format("Unmatched `{}`", quote), text.substr(gap),
                 "close the quote, or put # before a comment");
  }
  const bool is_cut =
      at + 1 < text.size() && !word.empty() && std::isspace(static_cast<unsigned char>(text[at + 1])) == 0;
  end_word();
  return is_cut ? trim(text.substr(gap, text.find_first_of(" \t", at) - gap)) : "";
}

// "#sbatch -t 5", "#SBTACH -t 5" or an indented directive. "##SBATCH" and "# SBATCH" are switched off on
// purpose.
bool is_near_miss(std::string_view line, std::string_view mark) {
  line = trim(line);
  const std::string word = to_upper(line.substr(0, line.find_first_of(" \t-")));
  if (line.find(" -") == std::string_view::npos && line.find("\t-") == std::string_view::npos) return false;
  return mark == kOwnMark ? word == mark : word.starts_with("#S") && closest_word(word, {mark});
}

class Reader {
 public:
  Result<void, Mistake> read(const Line& line) {
    const std::string_view visible = trim(line.text);
    if (!visible.starts_with('#')) {
      if (!visible.empty() && commands_++ == 0) first_command_ = line.number;
      in_here_document_ = in_here_document_ || visible.find("<<") != std::string_view::npos;
      return {};
    }
    if (line.text.starts_with("#PBS")) read_foreign(found_.pbs, line, "#PBS");
    if (line.text.starts_with("#BSUB")) read_foreign(found_.bsub, line, "#BSUB");
    const bool is_own =
        line.text.starts_with(kOwnMark) && trim(line.text.substr(kOwnMark.size())).starts_with('-');
    if (commands_ > 0) {
      if (line.text.starts_with(kMark) || is_own) note_late(line);
      return {};
    }
    if (is_own) return read_directive(found_.allot, line, kOwnMark);
    for (const std::string_view mark : {kMark, std::string_view("#SLURM")}) {
      if (line.text.starts_with(mark)) return read_directive(found_.sbatch, line, mark);
    }
    for (const std::string_view mark : {kMark, kOwnMark}) {
      if (is_near_miss(line.text, mark))
        warn(line,
             fmt::format("this is ignored: a directive must begin its line with {}, spelt just so", mark));
    }
    return {};
  }

  [[nodiscard]] Directives take() { return std::move(found_); }

 private:
  Result<void, Mistake> read_directive(Words& words, const Line& line, std::string_view mark) {
    const auto cut_short = add_words(words, line, mark);
    ALLOT_TRY(cut_short);
    // After a number, as in "-t 5#five", it was meant to begin a comment.
    const std::string_view kept = cut(*cut_short, '#').first;
    const std::string_view value = cut(kept, '=').second.value_or(kept);
    const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
    if (!value.empty() && !is_digit(value.starts_with('-') ? value.back() : value.front()))
      warn(line,
           fmt::format("a # ends the line, so {} is read as {}; put the value in quotes", *cut_short, kept));
    return {};
  }

  void read_foreign(Words& words, const Line& line, std::string_view mark) {
    if (commands_ > kForeignReach || found_.foreign_mistake) return;
    if (auto added = add_words(words, line, mark); !added) found_.foreign_mistake = std::move(added.error());
    if (commands_ > 0) {
      warn(line,
           fmt::format("{} counts even after the first command; remove the line, or add --ignore-pbs", mark));
    }
  }

  // A script that writes another one holds that one's directives.
  void note_late(const Line& line) {
    if (in_here_document_) return;
    warn(line,
         fmt::format("this is ignored, since directives end at the first command; move it above line {}",
                     first_command_));
  }

  void warn(const Line& line, std::string text) {
    if (found_.warnings.size() < limits::kRemarks) found_.warnings.push_back({std::move(text), line.number});
  }

  Directives found_;
  std::size_t commands_ = 0;
  std::uint32_t first_command_ = 0;
  bool in_here_document_ = false;
};

}  // namespace

Result<Directives, Mistake> read_directives(std::string_view name, std::string_view text) {
  Reader reader;
  Line line{.script = name};
  for (std::optional<std::string_view> rest = text; rest;) {
    std::tie(line.text, rest) = cut(*rest, '\n');
    ++line.number;
    ALLOT_TRY(reader.read(line));
  }
  return reader.take();
}

}  // namespace allot::cli::sbatch
