// How sacctmgr and scontrol change a cluster's policy.
#pragma once

#include <functional>

#include "cli/common/client.h"

namespace allot::cli {

// Reads the cluster, lets `work_out` say what to change, and sends that with the revision that was read. If
// the site has changed meanwhile it starts again, so `work_out` may be called several times. A failure of
// `work_out` is returned as it is, and an Amend with no amendments is not sent.
[[nodiscard]] Answer<void> amend_site(
    const std::function<Answer<wire::call::Amend>(const wire::ClusterState&)>& work_out);

}  // namespace allot::cli
