// Finds and reads a batch script.
#pragma once

#include <string>

#include "cli/submit/options.h"

namespace allot::cli::sbatch {

struct Script {
  std::string path;  // as scontrol shows it; empty for --wrap and stdin
  std::string text;
  bool was_mended = false;  // by runnable_text()
};

// From --wrap, from the file that `options.command` names, or from stdin.
[[nodiscard]] Result<Script, submit::Mistake> load_script(const submit::Options& options);

// The text that will run: without a byte-order mark, with Unix line ends, and beginning with "#!".
[[nodiscard]] Result<std::string, submit::Mistake> runnable_text(std::string_view saved);

}  // namespace allot::cli::sbatch
