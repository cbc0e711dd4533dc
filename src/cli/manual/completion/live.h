// The names that only the cluster knows.
#pragma once

#include "cli/manual/completion/place.h"

namespace allot::cli::manual {

// None if `offer` is not the cluster's to make, or if the call fails. It waits as long as any command does.
[[nodiscard]] Candidates ask_cluster(Offer offer);

}  // namespace allot::cli::manual
