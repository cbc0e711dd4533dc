// What a command takes, gathered from its tables. Its manual page and its completion are both made from this.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/common/options.h"

namespace allot::cli::manual {

struct OptionEntry {
  char short_name = 0;    // 0 for none
  std::string long_name;  // without the dashes; empty for none
  OptionArgument argument;
  std::string_view help;  // empty if --help leaves it out
  Support support = Support::works;
  std::vector<std::string> variables;
  std::string_view group;  // a heading in a long list

  // "--user", or "-U" if it has no long name.
  [[nodiscard]] std::string name() const;
};

struct Operand {
  OptionArgument argument;
  std::string_view help;  // only allot's own commands have this, and the next
  bool required = false;
  bool repeats = false;
};

// A row of one of a command's tables, such as a field of --format.
struct Term {
  std::string name;
  char letter = 0;  // of a field that -o knows as "%i"; such a one may have no name
};
using Terms = std::vector<Term>;

// A program, or a word on its command line that decides what may follow. Views point to constants.
struct Command {
  enum class Dialect : std::uint8_t {
    slurm,  // options count anywhere, and any word may be shortened
    allot,  // each subcommand has its own options
  };

  std::string name;  // a key's ends in '='
  Dialect dialect = Dialect::slurm;
  std::string_view synopsis;  // empty to derive it
  std::string_view summary;
  std::string_view footer;
  std::vector<OptionEntry> options;
  std::vector<Operand> operands;
  std::vector<Command> children;
  std::map<std::string_view, Terms> tables;  // the offers of fields and of node states are among these
  Offer value = Offer::nothing;              // these two follow a key's '='
  std::vector<std::string> values;
  bool is_setting = false;  // its siblings may follow it
  bool options_end_at_operand = false;
  bool takes_command = false;  // after "--"
  bool takes_words_of_sbatch = false;
};

inline constexpr std::string_view kFields = "fields";
inline constexpr std::string_view kConstantFields = "constant-fields";
inline constexpr std::string_view kNodeStates = "node-states";

using Names = std::vector<std::string_view>;

// It keeps none of the line's actions. The last of `operands` may be repeated.
[[nodiscard]] Command describe(const CommandLine& line, const std::vector<Offer>& operands = {});
// A word such as scontrol's "hold", with any number of such operands.
[[nodiscard]] Command keyword(std::string_view name, Offer operands = Offer::nothing);
// "NAME=".
[[nodiscard]] Command key(std::string_view name, Offer value = Offer::nothing, const Names& values = {});
// A word such as sacctmgr's "withassoc".
[[nodiscard]] Command bare_setting(std::string_view name);

[[nodiscard]] Terms terms_of(const Names& names);

// The names of a table's rows for which `has` holds, or of all.
[[nodiscard]] Names names_of(const auto& rows, const auto& name, const auto& has) {
  Names names;
  for (const auto& row : rows) {
    if (std::invoke(has, row)) names.push_back(std::invoke(name, row));
  }
  return names;
}
[[nodiscard]] Names names_of(const auto& rows, const auto& name) {
  return names_of(rows, name, [](const auto&) { return true; });
}

// Of the fields of cli/accounting/table.h.
[[nodiscard]] Terms titles_of(const auto& fields) {
  return terms_of(names_of(fields, [](const auto& field) { return field.column.title; }));
}

// Sorts the fields of cli/listing/table.h into those that vary and those that do not.
void add_fields(const auto& fields, Terms& varying, Terms& constant) {
  for (const auto& field : fields)
    (field.text != nullptr ? varying : constant).push_back({std::string(field.word), field.letter});
}

}  // namespace allot::cli::manual
