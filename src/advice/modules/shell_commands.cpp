#include "advice/modules/shell_commands.h"

#include <algorithm>
#include <utility>

#include "base/among.h"
#include "base/text/strings.h"

namespace allot::advice {
namespace {

using Joint = ShellCommand::Joint;

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

struct Word {
  std::string text;
  bool is_literal = true;
};

class Reader {
 public:
  explicit Reader(std::string_view script) : rest_(script) {}

  std::vector<ShellCommand> read() && {
    while (!rest_.empty()) {
      if (skip(" ") || skip("\t") || skip("\\\n")) continue;
      if (rest_.front() == '#') {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (!read_redirection() && !read_operator()) {
        const std::uint32_t line = line_;
        add(read_word(), line);
      }
    }
    end_command(Joint::sequence);
    return std::move(commands_);
  }

 private:
  char take() {
    if (rest_.empty()) return '\0';
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    if (letter == '\n') ++line_;
    return letter;
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    for (std::size_t count = 0; count < text.size(); ++count) take();
    return true;
  }

  // After an opening bracket, up to the one that closes it.
  void skip_enclosed(char open, char close) {
    for (std::size_t depth = 1; depth > 0 && !rest_.empty();) {
      const char letter = take();
      if (letter == '\\') take();
      if (letter == close) --depth;
      if (letter == open && open != close) ++depth;
    }
  }

  // Where the shell expands, which is outside single quotes.
  void read_letter(Word& word) {
    const char letter = take();
    if (letter == '\\') {
      if (const char escaped = take(); escaped != '\n') word.text += escaped;
      return;
    }
    word.text += letter;
    word.is_literal = word.is_literal && !is_one_of(letter, "$`");
    if (letter == '`') skip_enclosed('`', '`');
    if (letter == '$' && skip("(")) skip_enclosed('(', ')');
    if (letter == '$' && skip("{")) skip_enclosed('{', '}');
  }

  Word read_word() {
    Word word;
    while (!rest_.empty() && !is_one_of(rest_.front(), " \t\n;&|()<>")) {
      if (skip("'")) {
        while (!rest_.empty() && !skip("'")) word.text += take();
      } else if (skip("\"")) {
        while (!rest_.empty() && !skip("\"")) read_letter(word);
      } else {
        word.is_literal = word.is_literal && !is_one_of(rest_.front(), "*?[{~");
        read_letter(word);
      }
    }
    return word;
  }

  bool read_redirection() {
    const std::size_t start = is_one_of(rest_.front(), "0123456789&") ? 1 : 0;
    if (start >= rest_.size() || !is_one_of(rest_[start], "<>")) return false;
    rest_.remove_prefix(start);
    const bool is_document = !skip("<<<") && (skip("<<-") || skip("<<"));
    while (!rest_.empty() && is_one_of(rest_.front(), "<>&| \t")) take();
    Word target = read_word();
    if (is_document) documents_.push_back(std::move(target.text));
    return true;
  }

  void skip_documents() {
    for (const std::string& last : std::exchange(documents_, {})) {
      for (bool is_over = false; !is_over && !rest_.empty();) {
        const std::string_view line = cut(rest_, '\n').first;
        is_over = trim(line) == last;
        rest_.remove_prefix(line.size());
        take();
      }
    }
  }

  bool read_operator() {
    if (skip("&&")) return end_command(Joint::and_then);
    if (skip("||")) return end_command(Joint::or_else);
    if (skip("|") || skip("&")) return end_command(Joint::pipe);
    if (!is_one_of(rest_.front(), "\n;()")) return false;
    const char letter = take();
    end_command(Joint::sequence);
    if (letter == '\n') skip_documents();
    if (letter == '(') open_ += '(';
    // A pattern of `case` has only the closing one.
    if (letter == ')' && open_.ends_with('(')) open_.pop_back();
    return true;
  }

  void add(Word word, std::uint32_t line) {
    const bool follows_function =
        word.text == "{" && !current_.words.empty() && current_.words.front() == "function";
    if (follows_function) end_command(Joint::sequence);
    if (current_.words.empty()) {
      if (follow_keyword(word.text)) return;
      current_ = {.line = line, .is_nested = !open_.empty()};
    }
    current_.words.push_back(std::move(word.text));
    current_.is_literal = current_.is_literal && word.is_literal;
  }

  // Says whether a command may begin after it.
  bool follow_keyword(std::string_view word) {
    if (is_among(word, {"if", "case", "for", "while", "until", "select", "{"})) {
      open_ += '{';
      return !is_among(word, {"case", "for", "select"});  // what follows these is not a command
    }
    if (!is_among(word, {"fi", "esac", "done", "}"})) return is_among(word, {"then", "else", "elif", "do"});
    if (open_.ends_with('{')) open_.pop_back();
    return true;
  }

  bool end_command(Joint joint) {
    if (!current_.words.empty()) commands_.push_back(std::exchange(current_, {}));
    // The joint may follow a closing keyword or bracket.
    if (!commands_.empty() && joint != Joint::sequence) commands_.back().joint = joint;
    return true;
  }

  std::string_view rest_;
  std::uint32_t line_ = 1;
  std::string open_;                    // the brackets and compound commands that we are in
  std::vector<std::string> documents_;  // the last lines of those that begin on the next line
  ShellCommand current_;
  std::vector<ShellCommand> commands_;
};

}  // namespace

std::vector<ShellCommand> shell_commands(std::string_view script) { return Reader{script}.read(); }

}  // namespace allot::advice
