// From srun's command line to the work that it describes, with every check that needs no job.
#pragma once

#include "cli/srun/launch.h"
#include "cli/submit/reading.h"

namespace allot::cli::srun {

// Prints a mistake, or the answer to a question such as --help, after which the result is an Exit.
[[nodiscard]] Result<Work, submit::Exit> prepare(int argc, char** argv);

}  // namespace allot::cli::srun
