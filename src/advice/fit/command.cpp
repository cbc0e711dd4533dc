#include "advice/fit/command.h"

#include <algorithm>

#include "advice/prose.h"
#include "base/text/strings.h"

namespace allot::advice {
namespace {

using Words = std::vector<std::string_view>;

bool may_have_value_behind(std::string_view word) {
  return word.starts_with("--") ? word.find('=') == std::string_view::npos
                                : word.starts_with('-') && word.size() == 2;
}

// Those between the program and the script. Nothing if a value seems to have had a space in it.
std::optional<Words> typed_options(std::string_view line, std::string_view arguments) {
  if (!line.ends_with(arguments)) return std::nullopt;
  Words words = split(line.substr(0, line.size() - arguments.size()), ' ');
  if (words.size() < 2) return std::nullopt;
  words = {words.begin() + 1, words.end() - 1};
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (!words[at].starts_with('-') && (at == 0 || !may_have_value_behind(words[at - 1])))
      return std::nullopt;
  }
  return words;
}

}  // namespace

std::string command_again(const JobRequest& request, const std::optional<Payload>& payload,
                          const std::vector<std::string>& options) {
  const std::string& command = request.labels.command;
  if (request.kind != JobKind::batch || command.empty() || !payload) return "";
  std::string arguments;
  for (const std::string& each : payload->arguments) arguments += ' ' + each;
  const auto typed = typed_options(request.labels.submit_line, arguments);
  const std::string script = command.substr(0, command.size() - std::min(command.size(), arguments.size()));
  if (!typed || !command.ends_with(arguments) || script.find(' ') != std::string::npos) return "";

  std::string line = "sbatch";
  for (const std::string_view word : *typed) {
    const auto replaces_it = [&](const std::string& option) {
      return word.starts_with(option.substr(0, option.find('=') + 1));
    };
    // Any other spelling stays, and the later word wins.
    if (std::ranges::none_of(options, replaces_it)) line += ' ' + shell_word(word);
  }
  for (const std::string& option : options) line += ' ' + shell_word(option);
  line += ' ' + shell_word(script);
  for (const std::string& each : payload->arguments) line += ' ' + shell_word(each);
  return line;
}

}  // namespace allot::advice
