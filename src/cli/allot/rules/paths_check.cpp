#include "cli/allot/rules/checks.h"

namespace allot::cli::answers {

void check_paths(Checked& /*checked*/, const ReadScript& /*script*/, const JobRequest& /*admitted*/,
                 const Site& /*site*/) {}

}  // namespace allot::cli::answers
