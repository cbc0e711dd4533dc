// The options that a script gives in its comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/submit/reading.h"

namespace allot::cli::sbatch {

using Words = std::vector<submit::Word>;

// Each kind is one list of words, as on a command line, so a value may come from the next line.
struct Directives {
  Words sbatch;
  Words pbs;
  Words bsub;
  Words allot;
  std::optional<submit::Mistake> foreign_mistake;  // in a #PBS or #BSUB line, which may yet be ignored
  std::vector<Remark> warnings;                    // about lines that are not read as they look
};

// `name` is the script's, for messages. Takes time in proportion to the text.
[[nodiscard]] Result<Directives, submit::Mistake> read_directives(std::string_view name,
                                                                  std::string_view text);

// Translates #BSUB lines or, if there are none, #PBS lines, and applies them.
[[nodiscard]] Result<void, submit::Mistake> apply_foreign(submit::Options& options,
                                                          const Directives& directives);

// Applies the #ALLOT lines, and then the variables that stand for them. Requires: settle().
[[nodiscard]] Result<void, submit::Mistake> apply_own(submit::Options& options, const Directives& directives);

}  // namespace allot::cli::sbatch
