// What Slurm's commands have printed in the last few seconds, in a folder that only the user can enter.
// A cache that cannot be used is passed over in silence: it only spares the controller some work.
#pragma once

#include <optional>

#include "slurm/ask/tools.h"

namespace allot::slurm {

inline constexpr Seconds kCacheLife{10};

// `key` is all that the output depends on.
[[nodiscard]] std::optional<Output> recall(const std::string& key);
void keep(const std::string& key, const Output& output);

}  // namespace allot::slurm
