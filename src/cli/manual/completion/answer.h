// `allot complete SHELL [BREAKS]`, which the scripts beside this file call with the typed line on stdin.
//
// The answer's first line says what the shell itself should add: none, files, folders, programs, users or
// groups. The second has what comes before the part that is completed, and the third that part. Then come the
// candidates:
//   bash  one line each, ready to replace what follows the last of BREAKS
//   zsh   two lines each: the text, unquoted, and what it is
// No line has a control character. If the cluster is slow, the answer ends after its third line.
#pragma once

#include <span>
#include <string>

#include "base/result.h"

namespace allot::cli::manual {

[[nodiscard]] Result<int> answer_shell(std::span<const std::string> words);

}  // namespace allot::cli::manual
