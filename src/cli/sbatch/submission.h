// From sbatch's words to the call that submits the job. `allot check` and `allot fit` read a script by the
// same steps.
#pragma once

#include "cli/sbatch/script.h"
#include "cli/submit/reading.h"
#include "wire/calls.h"

namespace allot::cli::sbatch {

// What the command line and the variables say, which decides where the script is and how it is read.
[[nodiscard]] Result<submit::Options, submit::Mistake> outside_options(std::span<const submit::Word> words);
[[nodiscard]] Result<Script, submit::Mistake> script_for(const submit::Options& outside,
                                                         std::span<const submit::Word> words);
// Applies every source to `options`, weakest first. After a mistake it has the warnings so far.
[[nodiscard]] Result<void, submit::Mistake> read_all_options(submit::Options& options,
                                                             const submit::Options& outside,
                                                             std::span<const submit::Word> words,
                                                             const Script& script);
// The payload keeps the options' warnings.
[[nodiscard]] Result<wire::call::Submit, submit::Mistake> make_call(const submit::Options& options,
                                                                    std::string script);

}  // namespace allot::cli::sbatch
