#include "advice/modules/script.h"

#include <re2/re2.h>

#include <algorithm>

#include "advice/modules/shell_commands.h"
#include "base/text/strings.h"

namespace allot::advice {
namespace {

using Joint = ShellCommand::Joint;

constexpr std::size_t kMostNames = 64;

bool is(std::string_view word, const RE2& pattern) { return RE2::FullMatch(word, pattern); }

bool only_looks(const ModuleCommand& command) {
  static const RE2 verbs{
      "li(st?)?|av(ail(able)?)?|spider|show|display|whatis|help|key(word)?|overview|ov|save|s|savelist|sl|"
      "describe",
      RE2::Latin1};
  return is(command.verb, verbs);
}

ModuleCommand module_command_of(const ShellCommand& shell) {
  static const RE2 of_ml{
      "load|add|try-?(load|add)|unload|rm|del(ete)?|purge|swap|sw(itch)?|(un)?use|r|restore|reset|refresh|"
      "update|"
      "is-?\\w+|get(default)?|gd|sd|setdefault|disable|search|tablelist|mcc|ld|listdefault",
      RE2::Latin1};
  ModuleCommand command{.line = shell.line};
  const bool is_ml = shell.words.front() == "ml";
  auto word = shell.words.begin() + 1;
  // To ml, "-foo" means to unload foo.
  for (; word != shell.words.end() && word->starts_with('-') &&
         (!is_ml || word->starts_with("--") || word->size() == 2);
       ++word)
    command.options.push_back(*word);
  if (word == shell.words.end()) {
    command.verb = is_ml || !command.options.empty() ? "list" : "";
    return command;
  }
  command.verb = *word;
  const bool has_verb = !is_ml || is(command.verb, of_ml) || only_looks(command);
  if (!has_verb || command.verb == "add") command.verb = "load";
  command.names.assign(has_verb ? word + 1 : word, shell.words.end());
  return command;
}

// Lmod would run a file that a name leads to, and `allot check` runs nothing of the script's.
bool is_plain(const ModuleCommand& command) {
  static const RE2 verbs{"load|try-load|unload|rm|del|purge|swap|sw|switch", RE2::Latin1};
  static const RE2 options{"--force|--quiet|-q|--ignore[-_]cache", RE2::Latin1};
  static const RE2 name{R"(-?[[:alnum:]][\w.+/@=,-]{0,127})", RE2::Latin1};
  return is(command.verb, verbs) && command.names.size() <= kMostNames &&
         std::ranges::all_of(command.options, [](const std::string& each) { return is(each, options); }) &&
         std::ranges::all_of(command.names, [](const std::string& each) {
           return is(each, name) && each.find("..") == std::string::npos;
         });
}

// Of a command that is not `module` itself.
bool may_change_modules(const ShellCommand& shell) {
  static const RE2 setting{R"((?s)(MODULEPATH|LMOD_\w+)(\+?=.*)?)", RE2::Latin1};
  static const RE2 prefix{R"((?s)\w+=.*|!|time|command|builtin)", RE2::Latin1};
  static const RE2 harmless_file{R"((?s).*/(activate|conda\.sh|init/(ba|z)?sh))", RE2::Latin1};
  const auto& words = shell.words;
  if (std::ranges::any_of(words, [](const std::string& word) { return is(word, setting); })) return true;
  const auto program = std::ranges::find_if(words, [](const std::string& word) { return !is(word, prefix); });
  if (program == words.end()) return false;
  if (*program == "source" || *program == ".") return !is(words.back(), harmless_file);
  return *program == "eval" || *program == "module" || *program == "ml" || program->starts_with('$');
}

bool ends_script(const ShellCommand& shell) {
  return shell.words.front() == "exit" || (shell.words.front() == "exec" && shell.words.size() > 1);
}

// One that is followed by `||` is expected to fail, unless that only ends the script.
bool is_meant_to_succeed(const std::vector<ShellCommand>& commands, std::size_t at) {
  while (at + 1 < commands.size() && commands[at].joint == Joint::and_then) ++at;
  return commands[at].joint != Joint::or_else || (at + 1 < commands.size() && ends_script(commands[at + 1]));
}

}  // namespace

std::vector<std::string> ModuleCommand::words() const {
  std::vector<std::string> all = options;
  all.push_back(verb);
  all.insert(all.end(), names.begin(), names.end());
  return all;
}

std::vector<ModuleCommand> certain_module_commands(std::string_view script) {
  static const RE2 shell_line{R"(\b(ba|da|k|z)?sh\b)", RE2::Latin1};
  if (!RE2::PartialMatch(cut(script, '\n').first, shell_line)) return {};
  const std::vector<ShellCommand> commands = shell_commands(script);
  std::vector<ModuleCommand> found;
  bool is_reached = true;
  for (std::size_t at = 0; at < commands.size() && found.size() < kMostModuleCommands; ++at) {
    const ShellCommand& shell = commands[at];
    const bool is_module = shell.words.front() == "module" || shell.words.front() == "ml";
    const bool is_certain = is_reached && !shell.is_nested;
    is_reached =
        shell.joint == Joint::sequence || (is_reached && is_module && shell.joint == Joint::and_then);
    if (!is_module) {
      if (may_change_modules(shell) || (is_certain && ends_script(shell))) break;
      continue;
    }
    ModuleCommand command = module_command_of(shell);
    if (only_looks(command)) continue;
    if (!is_certain || !shell.is_literal || shell.joint == Joint::pipe || !is_plain(command) ||
        !is_meant_to_succeed(commands, at))
      break;
    found.push_back(std::move(command));
  }
  return found;
}

std::uint32_t first_uncertain_load(std::string_view script, const std::vector<ModuleCommand>& certain) {
  for (const ShellCommand& shell : shell_commands(script)) {
    const bool is_module = shell.words.front() == "module" || shell.words.front() == "ml";
    if (is_module && (certain.empty() || shell.line > certain.back().line) &&
        module_command_of(shell).verb == "load")
      return shell.line;
  }
  return 0;
}

}  // namespace allot::advice
