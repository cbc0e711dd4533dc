// The file that `allot report` makes.
#pragma once

#include "cli/allot/answers/json.h"

namespace allot::cli::answers {

// Writes the entries, beneath `folder`, to a new tar.gz that only the caller can read. Fails with EEXIST if
// the file is there, and leaves none after any other failure.
[[nodiscard]] Result<> write_archive(const Packed& packed, const std::string& folder);

}  // namespace allot::cli::answers
