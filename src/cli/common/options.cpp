#include "cli/common/options.h"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cli/common/console.h"

namespace allot::cli {
namespace {

using Kind = OptionArgument::Kind;

// getopt_long's code for an option with no short name: past every character.
constexpr int kFirstLongCode = 256;

int code_of(const std::vector<Option>& options, std::size_t index) {
  const char short_name = options[index].short_name;
  return short_name != 0 ? short_name : kFirstLongCode + static_cast<int>(index);
}

std::string short_options(const std::vector<Option>& options, bool end_at_operand) {
  std::string text = end_at_operand ? "+" : "";
  for (const Option& entry : options) {
    if (entry.short_name == 0) continue;
    text += entry.short_name;
    if (entry.argument.kind != Kind::none) text += entry.argument.kind == Kind::required ? ":" : "::";
  }
  return text;
}

std::vector<option> long_options(const std::vector<Option>& options) {
  std::vector<option> table;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options[i].long_name == nullptr) continue;
    const Kind kind = options[i].argument.kind;
    const int has_arg = kind == Kind::none       ? no_argument
                        : kind == Kind::required ? required_argument
                                                 : optional_argument;
    table.push_back({options[i].long_name, has_arg, nullptr, code_of(options, i)});
  }
  table.push_back({});
  return table;
}

std::string spelling(const Option& entry) {
  const bool has_long = entry.long_name != nullptr;
  std::string text = has_long ? fmt::format("--{}", entry.long_name) : fmt::format("-{}", entry.short_name);
  const std::string_view joint = has_long ? "=" : " ";
  if (entry.argument.kind == Kind::required) text += fmt::format("{}{}", joint, entry.argument.name);
  if (entry.argument.kind == Kind::optional) text += fmt::format("[{}{}]", joint, entry.argument.name);
  return text;
}

// As all_options(), but --help, --usage and --version answer, and set `answered`.
std::vector<Option> with_common_actions(const CommandLine& line, bool& answered) {
  const auto answers = [&](void (*answer)(const CommandLine&)) {
    return [&, answer](std::string_view) -> Result<> {
      answer(line);
      answered = true;
      return {};
    };
  };
  std::vector<Option> options = all_options(line);
  const std::size_t first = line.options.size();
  options[first].action = answers([](const CommandLine& of) { print(help_text(of)); });
  options[first + 1].action = answers([](const CommandLine& of) { print(usage_text(of)); });
  options[first + 2].action = answers([](const CommandLine&) { print_slurm_version(); });
  return options;
}

Result<> apply_variables(const std::vector<Option>& options, const std::vector<int>& given) {
  for (std::size_t i = 0; i < options.size(); ++i) {
    const char* value = options[i].variable != nullptr ? std::getenv(options[i].variable) : nullptr;
    if (value == nullptr || std::count(given.begin(), given.end(), code_of(options, i)) != 0) continue;
    ALLOT_TRY(options[i].action(value));
  }
  return {};
}

tl::unexpected<Exit> exit_with(int status) { return tl::make_unexpected(Exit{status}); }

// A type of its own, so that support_of() can tell it from other actions.
struct Lacking {
  Support support;
  std::string_view option;
  std::string_view advice;

  Result<> operator()(std::string_view /*value*/) const {
    if (support == Support::refused)
      return fail(fmt::format("{} is not supported yet{}{}", option, advice.empty() ? "" : "; ", advice));
    if (support == Support::no_effect) print_warning(fmt::format("{} has no effect", option));
    return {};
  }
};

}  // namespace

OptionAction sets(bool& target, bool value) {
  return [&target, value](std::string_view) -> Result<> {
    target = value;
    return {};
  };
}

OptionAction stores(std::string& target) {
  return [&target](std::string_view value) -> Result<> {
    target = value;
    return {};
  };
}

OptionAction stores(std::optional<std::string>& target) {
  return [&target](std::string_view value) -> Result<> {
    target = value;
    return {};
  };
}

OptionAction is_always_so() { return Lacking{Support::always_so}; }

OptionAction has_no_effect(std::string_view option) { return Lacking{Support::no_effect, option}; }

OptionAction not_supported(std::string_view option, std::string_view advice) {
  return Lacking{Support::refused, option, advice};
}

Support support_of(const Option& option) {
  const auto* lacking = option.action.target<Lacking>();
  return lacking != nullptr ? lacking->support : Support::works;
}

std::vector<Option> all_options(const CommandLine& line) {
  std::vector<Option> options = line.options;
  options.push_back({line.short_help, "help", flag(), "show this help"});
  options.push_back({0, "usage", flag(), "list the options in short"});
  options.push_back({'V', "version", flag(), "show the Slurm release that this command matches"});
  return options;
}

Result<std::vector<std::string>, Exit> parse_command_line(const CommandLine& line, int argc, char** argv) {
  bool answered = false;
  const std::vector<Option> options = with_common_actions(line, answered);
  const std::string shorts = short_options(options, line.options_end_at_operand);
  const std::vector<option> longs = long_options(options);

  std::vector<int> given;
  for (int code = 0; (code = ::getopt_long(argc, argv, shorts.c_str(), longs.data(), nullptr)) != -1;) {
    std::size_t index = 0;
    while (index < options.size() && code_of(options, index) != code) ++index;
    if (index == options.size()) {  // getopt_long has said what is wrong
      std::fputs(fmt::format("Try \"{} --help\" for more information\n", command_name()).c_str(), stderr);
      return exit_with(1);
    }
    given.push_back(code);
    const auto done = options[index].action(optarg != nullptr ? optarg : std::string_view{});
    if (!done) return exit_with(report(done.error()));
    if (answered) return exit_with(0);
  }
  if (const auto done = apply_variables(options, given); !done) return exit_with(report(done.error()));
  return std::vector<std::string>(argv + optind, argv + argc);
}

std::string help_text(const CommandLine& line) {
  std::string text = fmt::format("Usage: {} {}\n{}\n\n", command_name(), line.synopsis, line.summary);
  for (const Option& entry : all_options(line)) {
    if (entry.help.empty()) continue;
    const bool has_both = entry.short_name != 0 && entry.long_name != nullptr;
    const std::string letter = has_both ? fmt::format("-{},", entry.short_name) : "";
    text += fmt::format("  {:3} {:24} {}\n", letter, spelling(entry), entry.help);
  }
  if (!line.notes.empty()) text += fmt::format("\n{}", line.notes);
  return text;
}

std::string usage_text(const CommandLine& line) {
  constexpr std::size_t kWidth = 80;
  std::string text = fmt::format("Usage: {} {}\n", command_name(), line.synopsis);
  std::string row;
  for (const Option& entry : line.options) {
    if (entry.help.empty()) continue;
    const std::string word = fmt::format(" [{}]", spelling(entry));
    if (row.size() + word.size() >= kWidth) text += ' ' + std::exchange(row, {}) + '\n';
    row += word;
  }
  return text + ' ' + row + '\n';
}

int report(const Error& error) {
  print_error(error.message);
  return 1;
}

}  // namespace allot::cli
