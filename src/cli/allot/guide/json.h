// A guide as JSON. docs/admin/site-guide.md lists the keys.
#pragma once

#include "cli/allot/json.h"
#include "guide/guide.h"

namespace allot::cli {

// The keys `title`, `script`, `examples` and `sections`.
[[nodiscard]] Json guide_json(const guide::Guide& guide);

}  // namespace allot::cli
