#include "cli/manual/catalogue.h"

#include <array>

#include "base/text/strings.h"
#include "cli/allot/line/subcommands.h"

namespace allot::cli::manual {
namespace {

struct Entry {
  std::string_view name;
  Command (*describe)();
};

constexpr auto kSlurmCommands = std::to_array<Entry>({
    {"sacct", describe_sacct},
    {"sacctmgr", describe_sacctmgr},
    {"salloc", describe_salloc},
    {"sbatch", describe_sbatch},
    {"sbcast", describe_sbcast},
    {"scancel", describe_scancel},
    {"scontrol", describe_scontrol},
    {"sdiag", describe_sdiag},
    {"seff", describe_seff},
    {"sinfo", describe_sinfo},
    {"sprio", describe_sprio},
    {"squeue", describe_squeue},
    {"sreport", describe_sreport},
    {"srun", describe_srun},
    {"sshare", describe_sshare},
    {"sstat", describe_sstat},
});

// One parameter may be both an option and an operand.
void add_parameter(const Parameter& parameter, Command& command) {
  OptionEntry option{.argument = parameter.argument, .help = parameter.help};
  for (const std::string_view name : split(parameter.names, ',')) {
    if (name.starts_with("--")) {
      option.long_name = name.substr(2);
    } else if (name.starts_with('-')) {
      option.short_name = name[1];
    } else {
      command.operands.push_back({takes(name, parameter.argument.offer, parameter.argument.words),
                                  parameter.help, parameter.times == Parameter::Times::exactly_once,
                                  parameter.times == Parameter::Times::any});
    }
  }
  if (option.short_name != 0 || !option.long_name.empty()) command.options.push_back(std::move(option));
}

Command describe_subcommand(const Subcommand& table) {
  Command command{.name = std::string(table.name),
                  .dialect = Command::Dialect::allot,
                  .summary = table.summary,
                  .footer = table.footer,
                  .takes_command = table.takes_command,
                  .takes_words_of_sbatch = table.takes_words_of_sbatch};
  for (const Parameter& parameter : table.parameters) add_parameter(parameter, command);
  command.options.push_back({'h', "help", flag(), "Show the options in short"});
  for (const Subcommand& child : table.children) command.children.push_back(describe_subcommand(child));
  return command;
}

}  // namespace

Names slurm_command_names() { return names_of(kSlurmCommands, &Entry::name); }

std::optional<Command> find_command(std::string_view name) {
  if (name == "allot") {
    Common unused;
    return describe_subcommand(allot_command(unused));
  }
  for (const Entry& entry : kSlurmCommands) {
    if (entry.name != name) continue;
    Command command = entry.describe();
    command.name = name;
    return command;
  }
  return std::nullopt;
}

}  // namespace allot::cli::manual
