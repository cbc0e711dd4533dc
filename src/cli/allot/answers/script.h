// A script, read as sbatch would read it.
#pragma once

#include <span>

#include "cli/submit/options.h"

namespace allot::cli::answers {

struct ReadScript {
  std::string path;
  std::vector<Remark> warnings;
  std::vector<std::string> mistake;  // the lines of sbatch's refusal; if there are any, the rest is empty
  JobRequest request;
  Payload payload;
};

// `words` are as for sbatch, and must name a script or --wrap.
[[nodiscard]] ReadScript read_script(std::span<const std::string> words);

}  // namespace allot::cli::answers
