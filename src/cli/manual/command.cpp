#include "cli/manual/command.h"

#include <algorithm>

namespace allot::cli::manual {

std::string OptionEntry::name() const {
  return long_name.empty() ? std::string{'-', short_name} : "--" + long_name;
}

Command describe(const CommandLine& line, const std::vector<Offer>& operands) {
  Command command{.synopsis = line.synopsis,
                  .summary = line.summary,
                  .options_end_at_operand = line.options_end_at_operand};
  for (const Option& option : all_options(line)) {
    OptionEntry entry{option.short_name, option.long_name != nullptr ? option.long_name : "", option.argument,
                      option.help, support_of(option)};
    if (option.variable != nullptr) entry.variables.emplace_back(option.variable);
    // sbatch's own table has --help and the like too, with no text.
    std::erase_if(command.options, [&](const OptionEntry& other) { return other.name() == entry.name(); });
    command.options.push_back(std::move(entry));
  }
  for (const Offer offer : operands) command.operands.push_back({takes({}, offer)});
  if (!operands.empty()) command.operands.back().repeats = true;
  return command;
}

Command keyword(std::string_view name, Offer operands) {
  return {.name = std::string(name), .operands = {{.argument = takes({}, operands), .repeats = true}}};
}

Command key(std::string_view name, Offer value, const Names& values) {
  return {.name = std::string(name) + '=',
          .value = value,
          .values = {values.begin(), values.end()},
          .is_setting = true};
}

Command bare_setting(std::string_view name) { return {.name = std::string(name), .is_setting = true}; }

Terms terms_of(const Names& names) {
  Terms terms;
  for (const std::string_view name : names) {
    if (std::ranges::count(terms, name, &Term::name) == 0) terms.push_back({std::string(name)});
  }
  return terms;
}

}  // namespace allot::cli::manual
