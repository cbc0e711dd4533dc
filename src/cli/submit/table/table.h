// Every option of sbatch, srun and salloc. The rows are constants, so the table costs nothing at start-up.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cli/common/options.h"
#include "cli/submit/options.h"

namespace allot::cli::submit {

// One use of an option.
struct Setting {
  Options& options;
  std::string_view name;   // the long one
  std::string_view value;  // empty if there is none
  Origin origin;
};

using Applied = Result<void, Mistake>;
using Apply = Applied (*)(const Setting&);

// A set of programs.
using Programs = unsigned;
constexpr Programs only(Program program) { return 1U << number(program); }
inline constexpr Programs kSbatch = only(Program::sbatch);
inline constexpr Programs kSrun = only(Program::srun);
inline constexpr Programs kSalloc = only(Program::salloc);
inline constexpr Programs kAll = kSbatch | kSrun | kSalloc;

struct OptionSpec {
  Programs programs = kAll;
  char short_name = 0;    // 0 for none
  std::string_view name;  // of a literal
  OptionArgument argument;
  Apply apply = nullptr;
  std::string_view help;  // empty for a row that the help leaves out

  // A literal is terminated, as getopt_long needs.
  [[nodiscard]] const char* c_name() const { return &name.front(); }
};

// The parts of the table, in the order of the help.
[[nodiscard]] std::span<const OptionSpec> size_options();
[[nodiscard]] std::span<const OptionSpec> job_options();
[[nodiscard]] std::span<const OptionSpec> command_options();
[[nodiscard]] std::span<const OptionSpec> idle_options();     // accepted, with a warning
[[nodiscard]] std::span<const OptionSpec> missing_options();  // refused

// In order of name.
[[nodiscard]] std::vector<const OptionSpec*> options_of(Program program);
// By the full name. Null if the program has no such option.
[[nodiscard]] const OptionSpec* find_option(Program program, std::string_view name);

// Applies the option, and notes it in `options.given`.
[[nodiscard]] Applied apply(const OptionSpec& spec, Options& options, std::string_view value, Origin origin);

// What --help and --usage are made from.
[[nodiscard]] CommandLine describe(Program program);

}  // namespace allot::cli::submit
