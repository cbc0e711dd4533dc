// A subcommand of `allot` as a table. Its parser, --help, manual page and completion all come from that.
//
//   Subcommand down_subcommand(Common& common) {
//     const auto cancel = std::make_shared<bool>();
//     return {.name = "down",
//             .summary = "Stop the cluster; running jobs go on",
//             .parameters = {json_flag(common),
//                            state_option(common),
//                            {"--cancel-jobs", flag(), "Cancel every job first", sets(*cancel)}},
//             .run = [&common, cancel] { return down(common.state_dir, *cancel, common.style); }};
//   }
//
// subcommands.cpp lists these functions. Each is called on every run of `allot`, so it only fills its table.
#pragma once

#include "cli/allot/commands.h"
#include "cli/common/options.h"

namespace allot::cli {

// What many subcommands take alike. It outlives them.
struct Common {
  Style style = Style::text;
  bool wants_version = false;
  std::string state_dir;
  std::optional<std::vector<std::string>> command;  // what follows "--"
};

// An option, or an operand.
struct Parameter {
  enum class Times : std::uint8_t {
    at_most_once,  // of an option that is given again, the last value counts
    exactly_once,
    any,  // the action gets each value
  };

  std::string_view names;   // "--site", "-o,--out", or in capitals for an operand
  OptionArgument argument;  // flag(), takes("FILE", Offer::files), takes("FORMAT", "text html") or operand()
  std::string_view help;
  // Its value lasts only for the call. Its Error is printed after "NAMES: ", and the exit status is 2.
  OptionAction action;
  Times times = Times::at_most_once;
};

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  std::string_view footer;  // ends the help
  std::string_view usage;   // the error for a stray word, or for a missing child if there is no `run`
  std::vector<Subcommand> children;
  bool takes_command = false;  // after "--"
  bool takes_words_of_sbatch = false;
  // Once all is read: whether the options go together. After an Error the exit status is 2.
  std::function<Result<>()> check;
  // Gives the exit status, which is 1 after an Error. It is not called if a child is named.
  std::function<Result<int>()> run;
};

constexpr OptionArgument operand(Offer offer = Offer::nothing, std::string_view words = {}) {
  return takes({}, offer, words);
}

[[nodiscard]] Parameter json_flag(Common& common, std::string_view help = "Print the result as JSON");
[[nodiscard]] Parameter state_option(Common& common);
[[nodiscard]] Parameter slurm_flag(bool& wants_slurm);

// Unlike stores(), it refuses an empty value.
[[nodiscard]] OptionAction stores_text(std::string& target, std::string_view if_empty = "it is empty");
[[nodiscard]] OptionAction appends(std::vector<std::string>& target);
// A decimal number of 1 or more.
[[nodiscard]] Result<std::uint32_t> read_count(std::string_view text);

// Keeps what `read`, which gives a Result, makes of the value.
template <class Target, class Read>
[[nodiscard]] OptionAction reads(Target& target, Read read) {
  return [&target, read](std::string_view text) -> Result<> {
    auto value = read(text);
    ALLOT_TRY(value);
    target = std::move(*value);
    return {};
  };
}

}  // namespace allot::cli
