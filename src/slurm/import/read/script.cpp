#include "slurm/import/read/script.h"

#include <algorithm>

#include "base/calendar.h"
#include "base/text/strings.h"
#include "slurm/import/read/text.h"

namespace allot::slurm {
namespace {

constexpr std::size_t kMostWords = 1000;

class Splitter {
 public:
  Splitter(std::string_view text, const std::string& path) : rest_(text), here_{path, 1} {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  // It may have no words.
  Result<Command> next() {
    Command command{.origin = here_};
    std::optional<std::string> word;
    while (!rest_.empty() && command.words.size() <= kMostWords) {
      const char c = take();
      const bool ends_command = c == '\n' || c == ';' || c == '&' || c == '|';
      if (c == '#' && !word) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (!ends_command && c != ' ' && c != '\t') {
        ALLOT_TRY(add(c, word));
      } else if (word) {
        command.words.push_back(*std::exchange(word, std::nullopt));
      }
      if (ends_command) break;
    }
    if (word) command.words.push_back(std::move(*word));
    if (command.words.size() > kMostWords) return fail_at(command.origin, "a command has at most 1000 words");
    return command;
  }

 private:
  char take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '\n') ++here_.line;
    return c;
  }

  [[nodiscard]] tl::unexpected<Error> needs_shell() const {
    return fail_at(here_, "allot expands no $ or `; write the value out, or import from the running cluster");
  }

  Result<> add(char c, std::optional<std::string>& word) {
    if (c == '$' || c == '`') return needs_shell();
    const bool is_escape = c == '\\' && !rest_.empty();
    if (is_escape) c = take();
    if (is_escape && c == '\n') return {};
    if (!word) word.emplace();
    if (!is_escape && (c == '\'' || c == '"')) return add_quoted(c, *word);
    *word += c;
    return {};
  }

  Result<> add_quoted(char quote, std::string& word) {
    const Origin start = here_;
    while (!rest_.empty()) {
      char c = take();
      if (c == quote) return {};
      if (quote == '"' && (c == '$' || c == '`')) return needs_shell();
      if (quote == '"' && c == '\\' && rest_.find_first_of("\"\\$`") == 0) c = take();
      word += c;
    }
    return fail_at(start, "a quote is not closed");
  }

  std::string_view rest_;
  Origin here_;
};

// Takes off `export`, `sudo` and variables, and notes the time zone.
Result<> drop_preamble(Command& command, Records& records) {
  std::vector<std::string>& words = command.words;
  auto word = words.begin();
  for (; word != words.end() && (is_among(*word, "export,env,sudo") || word->find('=') != std::string::npos);
       ++word) {
    if (!word->starts_with("TZ=")) continue;
    records.time_zone = word->substr(3);
    if (!Calendar::of(records.time_zone))
      return fail_at(command.origin, "TZ is not in the zone database; write it as in Europe/Berlin");
  }
  words.erase(words.begin(), word);
  return {};
}

// Options, and where the output goes.
void drop_options(std::vector<std::string>& words) {
  const auto is_redirection = [](const std::string& word) {
    return word.starts_with('>') || word.starts_with("2>");
  };
  words.erase(std::ranges::find_if(words, is_redirection), words.end());
  std::erase_if(words, [](const std::string& word) { return word.starts_with('-'); });
}

}  // namespace

Result<std::vector<Command>> read_script(std::string_view text, const std::string& path,
                                         std::string_view program, std::string_view verbs, Records& records) {
  std::vector<Command> commands;
  bool any_other = false;
  for (Splitter splitter{text, path}; !splitter.at_end();) {
    auto command = splitter.next();
    ALLOT_TRY(command);
    const bool had_words = !command->words.empty();
    const bool sets_options = had_words && is_among(command->words[0], "set,export");
    ALLOT_TRY(drop_preamble(*command, records));
    std::vector<std::string>& words = command->words;
    if (words.empty() || sets_options || is_among(words[0], "true,echo,exit,quit")) continue;
    const bool is_named = words[0].substr(words[0].rfind('/') + 1) == program;
    if (!is_named && !is_among(words[0], verbs)) {
      words.resize(1);  // the rest might be a password
      pass_over(*command, records);
      any_other = true;
      continue;
    }
    if (is_named) words.erase(words.begin());
    drop_options(words);
    if (!words.empty()) commands.push_back(std::move(*command));
  }
  if (commands.empty() && any_other)
    return fail_at({path}, "it is neither what " + std::string{program} + " writes nor commands for it");
  return commands;
}

void pass_over(const Command& command, Records& records) {
  const std::string name = command.words[0] + (command.words.size() > 1 ? ' ' + command.words[1] : "");
  records.leftovers.push_back({{"The command " + name, "", command.origin}, "the import does not follow it"});
}

}  // namespace allot::slurm
