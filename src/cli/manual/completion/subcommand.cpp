// `allot completion`, which prints the script for a shell.
#include <fmt/core.h>

#include <memory>

#include "base/text/strings.h"
#include "cli/allot/line/subcommands.h"
#include "cli/common/console.h"
#include "cli/json/writer.h"
#include "cli/manual/catalogue.h"
#include "cli_bash_script.h"
#include "cli_zsh_script.h"

namespace allot::cli {
namespace {

enum class Shell : std::uint8_t { bash, zsh };

struct Wanted {
  Shell shell = Shell::bash;
  bool with_slurms = false;
};

Result<Shell> read_shell(std::string_view name) {
  if (name == "bash") return Shell::bash;
  if (name == "zsh") return Shell::zsh;
  return fail("there is no completion for '" + printable(name) + "'; choose bash or zsh");
}

std::string script_for(const Wanted& wanted) {
  std::string commands = "allot";
  if (wanted.with_slurms) {
    for (const std::string_view name : manual::slurm_command_names()) commands.append(" ").append(name);
  }
  if (wanted.shell == Shell::bash)
    return fmt::format("{}\ncomplete -F _allot_complete {}\n", manual::kBashScript, commands);
  // From a folder of fpath the file is the body of _allot, at its first call. It may also be sourced.
  return fmt::format(
      "#compdef {0}\n{1}\nif [[ $funcstack[1] == _allot ]]; then\n  _allot \"$@\"\nelse\n  compdef _allot "
      "{0}\nfi\n",
      commands, manual::kZshScript);
}

int print_script(const Wanted& wanted, Style style) {
  if (style == Style::json) {
    json::Writer writer(json::Spacing::indented);
    writer.object({}, [&] { writer.text("script", script_for(wanted)); });
  } else {
    print(script_for(wanted));
  }
  return 0;
}

}  // namespace

Subcommand completion_subcommand(Common& common) {
  const auto wanted = std::make_shared<Wanted>();
  return {
      .name = "completion",
      .summary = "Print the script that lets bash or zsh complete commands",
      .parameters = {{"SHELL", operand(Offer::nothing, "bash zsh"), "bash or zsh",
                      reads(wanted->shell, read_shell), Parameter::Times::exactly_once},
                     {"--all", flag(), "Complete sbatch, squeue and the like too", sets(wanted->with_slurms)},
                     json_flag(common)},
      .footer =
          "Put `source <(allot completion bash)` into ~/.bashrc, or the same for zsh into ~/.zshrc,\n"
          "after compinit.",
      .run = [&common, wanted] { return print_script(*wanted, common.style); }};
}

}  // namespace allot::cli
