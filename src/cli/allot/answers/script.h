// A script, read as sbatch would read it.
#pragma once

#include <span>

#include "advice/engine.h"
#include "cli/submit/options.h"

namespace allot::cli::answers {

struct ReadScript {
  std::string path;
  std::vector<Remark> warnings;
  std::vector<std::string> mistake;  // the lines of sbatch's refusal; if there are any, the request is empty
  JobRequest request;
  Payload payload;
};

// An option that does nothing in allot may well work there.
void keep_what_holds_on_slurm(std::vector<Remark>& warnings);

// `words` are as for sbatch, and must name a script or --wrap.
[[nodiscard]] ReadScript read_script(std::span<const std::string> words, advice::Engine engine);

}  // namespace allot::cli::answers
