// Options that Slurm accepts, and reads otherwise than most people mean them.
#pragma once

#include "cli/submit/corrections.h"

namespace allot::cli::submit {

// `word` is as it was typed, `name` is the option's in full, and `value` has been accepted.
[[nodiscard]] Correction correct_misreading(std::string_view word, std::string_view name,
                                            std::string_view value);

// Adds a warning for each thing that is amiss only in the options together. Requires: settle().
void warn_of_combinations(Options& options);

}  // namespace allot::cli::submit
