// Has Lmod carry out a script's `module` commands in one tree, in an environment that is then thrown away.
#pragma once

#include <functional>

#include "advice/modules/mend.h"
#include "advice/modules/script.h"
#include "host/lmod/settle.h"

namespace allot::cli::lmod {

struct FailedLoad {
  std::uint32_t line = 0;  // 0 for a module that the job would inherit
  std::vector<advice::Mend> mends;
  std::string instead;  // the line to write, which Lmod has taken; empty if there is none
};

// Null if Lmod cannot say. It is called only after a failure.
using AskLibrary = std::function<const advice::ModuleLibrary*()>;

// `session` is what the job would start with. It goes on after a failure as if that had been mended, and
// stops where it cannot be. Fails if Lmod does, or takes too long in all.
[[nodiscard]] Result<std::vector<FailedLoad>> dry_run(host::lmod::Session session,
                                                      const std::vector<advice::ModuleCommand>& commands,
                                                      const Modules& modules, const ModuleTree& tree,
                                                      const AskLibrary& library);

}  // namespace allot::cli::lmod
