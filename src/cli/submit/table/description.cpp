// sbatch, srun and salloc, for their manual pages and completion.
#include <algorithm>

#include "cli/manual/catalogue.h"
#include "cli/submit/reading.h"
#include "cli/submit/table/table.h"

namespace allot::cli {
namespace {

using namespace submit;

void add_what_table_knows(manual::OptionEntry& option, Program program) {
  const OptionSpec* spec = find_option(program, option.long_name);
  const auto is_in = [&](std::span<const OptionSpec> part) {
    return std::ranges::any_of(part, [&](const OptionSpec& each) { return &each == spec; });
  };
  option.variables = variables_for(program, option.long_name);
  option.group = is_in(size_options())  ? "Size and hardware"
                 : is_in(job_options()) ? "Name, start, files and environment"
                                        : "The command itself";
  if (is_in(idle_options())) option.support = Support::no_effect;
  if (is_in(missing_options())) option.support = Support::refused;
}

manual::Command describe_program(Program program, Offer first_operand) {
  manual::Command command = manual::describe(describe(program), {first_operand, Offer::files});
  command.options_end_at_operand = true;
  for (manual::OptionEntry& option : command.options) add_what_table_knows(option, program);
  return command;
}

}  // namespace

manual::Command describe_sbatch() { return describe_program(Program::sbatch, Offer::files); }
manual::Command describe_srun() { return describe_program(Program::srun, Offer::programs); }
manual::Command describe_salloc() { return describe_program(Program::salloc, Offer::programs); }

}  // namespace allot::cli
