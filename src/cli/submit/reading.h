// Reads the options of sbatch, srun and salloc from words and from the environment. Not for threads: it uses
// getopt_long, so that prefixes and clusters of options behave as in Slurm.
#pragma once

#include <span>
#include <string>

#include "base/result.h"
#include "cli/common/options.h"
#include "cli/submit/options.h"

namespace allot::cli::submit {

using cli::Exit;

// All that srun and salloc need: their variables, then their command line. Prints warnings, and a mistake or
// the answer to --help, --usage or --version, after which the result is an Exit.
[[nodiscard]] Result<Options, Exit> read_options(Program program, int argc, char** argv);

// What a command exits with when it fails, and not the job: 1, or SLURM_EXIT_ERROR.
[[nodiscard]] int error_status();

// Prints the mistake, and returns its status.
int report(const Mistake& mistake);

// The parts of read_options(), for sbatch. Sources are applied weakest first, and a later value wins.

// An argument, with the script line that it is on (0 for the command line).
struct Word {
  std::string text;
  std::uint32_t line = 0;
};
// Without the program's name.
[[nodiscard]] std::vector<Word> words_of(int argc, char** argv);

// Stops at the first word that is not an option. On a command line, that word and the rest become
// `options.command`; among directives it is a mistake.
[[nodiscard]] Result<void, Mistake> apply_words(Options& options, std::span<const Word> words, Origin origin);
[[nodiscard]] Result<void, Mistake> apply_environment(Options& options);
// The variables that it reads for an option, by that one's long name.
[[nodiscard]] std::vector<std::string> variables_for(Program program, std::string_view option);
// After the last source: parses `options.deferred` into `options.job`, and checks options against each other.
[[nodiscard]] Result<void, Mistake> settle(Options& options);

// Prints what --help, --usage or --version asked for. False if none did.
[[nodiscard]] bool answer_question(const Options& options);
// Prints the warnings, on a terminal only and each just once, and for --verbose the options that were given.
void print_remarks(Options& options);

}  // namespace allot::cli::submit
