// allot export slurm.
#include "cli/allot/moving/commands.h"

namespace allot::cli {

Result<int> export_slurm(const Export& /*wanted*/, Style /*style*/) {
  return fail("export is not built yet");
}

}  // namespace allot::cli
