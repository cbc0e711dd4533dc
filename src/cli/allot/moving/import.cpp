// allot import slurm.
#include "cli/allot/moving/commands.h"

namespace allot::cli {

Result<int> import_slurm(const Import& /*wanted*/, Style /*style*/) {
  return fail("import is not built yet");
}

}  // namespace allot::cli
