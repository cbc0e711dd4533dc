// What a command says besides its result, in Slurm's forms.
#pragma once

#include <string_view>

namespace allot::cli {

// Sets the name that begins each message. `name` must outlive the command.
void set_command_name(std::string_view name);
[[nodiscard]] std::string_view command_name();

// "sbatch: error: MESSAGE" on stderr.
void print_error(std::string_view message);
// "sbatch: MESSAGE" on stderr.
void print_note(std::string_view message);
// "sbatch: warning: MESSAGE", only if stderr is a terminal: clients take any other output for the job id.
void print_warning(std::string_view message);
// A line on stderr with nothing before it, as Slurm's older messages are.
void print_bare_error(std::string_view line);
// Buffered, to stdout.
void print(std::string_view text);

// Prints "slurm X.Y.Z", and returns the exit status 0.
int print_slurm_version();

}  // namespace allot::cli
