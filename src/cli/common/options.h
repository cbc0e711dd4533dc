// The command line of a command that asks about or changes jobs (squeue, sacct, ...), from one table that
// also gives --help, --usage, --version, the manual page and what the shell completes.
//
//   const CommandLine line{"[OPTIONS]", "Lists jobs.", {
//       {'h', "noheader", flag(), "leave out the header", sets(settings.no_header)},
//       {'u', "user", takes("USERS", Offer::users), "only theirs", stores(settings.users), "SQUEUE_USERS"},
//   }};
//   const auto operands = parse_command_line(line, argc, argv);
//   if (!operands) return operands.error().status;
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cli/common/offer.h"

namespace allot::cli {

struct OptionArgument {
  enum class Kind : std::uint8_t { none, required, optional };
  Kind kind = Kind::none;
  std::string_view name;  // in the help
  Offer offer = Offer::nothing;
  std::string_view words;  // offered too, with spaces between; the action decides what is valid
};

constexpr OptionArgument flag() { return {}; }
constexpr OptionArgument takes(std::string_view name, Offer offer = Offer::nothing,
                               std::string_view words = {}) {
  return {OptionArgument::Kind::required, name, offer, words};
}
constexpr OptionArgument takes(std::string_view name, std::string_view words) {
  return takes(name, Offer::nothing, words);
}
// The value must be attached: "-j7" or "--jobs=7".
constexpr OptionArgument may_take(std::string_view name, Offer offer = Offer::nothing) {
  return {OptionArgument::Kind::optional, name, offer};
}
constexpr OptionArgument may_take(std::string_view name, std::string_view words) {
  return {OptionArgument::Kind::optional, name, Offer::nothing, words};
}

// Gets the option's value, which is a null view if it has none and lasts as long as the process. Its Error is
// printed as the command's, and ends the command with status 1.
using OptionAction = std::function<Result<>(std::string_view value)>;

[[nodiscard]] OptionAction sets(bool& target, bool value = true);
// A repeated option replaces the earlier value.
[[nodiscard]] OptionAction stores(std::string& target);
[[nodiscard]] OptionAction stores(std::optional<std::string>& target);
// For an option that asks for what is the case anyway, such as showing partitions that are never hidden.
[[nodiscard]] OptionAction is_always_so();
// For an option about something that allot does not have: a warning says so on a terminal.
[[nodiscard]] OptionAction has_no_effect(std::string_view option);
// Fails with "OPTION is not supported yet", and the advice if there is any.
[[nodiscard]] OptionAction not_supported(std::string_view option, std::string_view advice = {});

struct Option {
  char short_name = 0;              // 0 for none
  const char* long_name = nullptr;  // without the dashes
  OptionArgument argument;
  std::string_view help;  // empty for another spelling of an option, which the help leaves out
  OptionAction action;
  const char* variable = nullptr;  // stands in for the option if that is not given
};

// Which of the last three actions an option has, if any.
enum class Support : std::uint8_t { works, always_so, no_effect, refused };
[[nodiscard]] Support support_of(const Option& option);

struct CommandLine {
  std::string_view synopsis;  // what follows the command's name
  std::string_view summary;
  std::vector<Option> options;  // --help, --usage and -V, --version are added
  std::string_view notes;       // ends the help
  char short_help = 0;          // 'h' where that is not "no header"
  bool options_end_at_operand = false;
};

// The command has said all that it has to say.
struct Exit {
  int status = 0;
};

// Runs the actions of the options in the order given, then those of the variables, and returns the operands.
// Call it once in a process: getopt_long keeps state.
[[nodiscard]] Result<std::vector<std::string>, Exit> parse_command_line(const CommandLine& line, int argc,
                                                                        char** argv);

// With the three that every command has, which here have no action.
[[nodiscard]] std::vector<Option> all_options(const CommandLine& line);

[[nodiscard]] std::string help_text(const CommandLine& line);
[[nodiscard]] std::string usage_text(const CommandLine& line);

// Prints the error as the command's, and returns the exit status 1.
int report(const Error& error);

}  // namespace allot::cli
