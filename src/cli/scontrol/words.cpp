#include "cli/scontrol/words.h"

#include <cctype>

#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"

namespace allot::cli::scontrol {

bool Keyword::matches(std::string_view typed) const {
  return typed.size() >= shortest && starts_with_ignoring_case(name, typed);
}

std::string Setting::text() const { return printable(key + '=' + value); }

std::optional<std::string> take(Settings& settings, Keyword key) {
  std::optional<std::string> value;
  for (const Setting& setting : settings) {
    if (key.matches(setting.key)) value = setting.value;
  }
  std::erase_if(settings, [&](const Setting& setting) { return key.matches(setting.key); });
  return value;
}

Result<Settings> parse_settings(Words words) {
  Settings settings;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      if (++i == words.size()) return fail(word);
      settings.push_back({word, words[i]});
      continue;
    }
    Setting& setting = settings.emplace_back(Setting{word.substr(0, equals), word.substr(equals + 1)});
    if (setting.key.ends_with('+') || setting.key.ends_with('-')) {
      setting.value.insert(0, 1, setting.key.back());
      setting.key.pop_back();
    }
  }
  return settings;
}

std::vector<std::string> split_command(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (const char c : without_bom(line)) {
    if (open_quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (open_quote == 0 && (c == '"' || c == '\'')) {
      open_quote = c;
    } else if (c == open_quote) {
      open_quote = 0;
    } else {
      words.back() += c;
    }
  }
  return words;
}

void print_record(const Style& style, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (!text.empty()) text += style.one_line ? " " : "\n   ";
    text += printable(line);
  }
  print(text.append(style.one_line ? "\n" : "\n\n"));
}

int complain(std::string_view message) {
  print_bare_error(message);
  return 1;
}

int complain_unless_quiet(const Style& style, std::string_view message) {
  return style.quiet ? 1 : complain(message);
}

int complain_of_key(const Setting& setting) {
  return complain("Update of this parameter is not supported: " + setting.text() + "\nRequest aborted");
}

int complain_of_input(const Error& error) {
  for (const std::string_view line : split(error.message, '\n')) print_error(line);
  return 1;
}

int complain_of_call(const Style& style, std::string_view lead, const CallFailure& failure) {
  if (style.quiet && std::holds_alternative<Refusal>(failure)) return 1;
  return complain(std::string(lead) + " error: " + slurm_message(failure));
}

int complain_of_json(std::string_view command) {
  return report({std::string(command) +
                 " has no JSON; --json is for show job, step, node, partition, reservation and licenses"});
}

int not_found(const Style& style, std::string_view what) {
  if (!style.quiet) print(printable(what) + " not found\n");
  return 1;
}

}  // namespace allot::cli::scontrol
