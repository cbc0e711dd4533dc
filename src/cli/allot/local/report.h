// What `up`, `status`, `down` and `site check` print on stdout.
#pragma once

#include <string>

#include "cli/allot/commands.h"
#include "site/site_file.h"
#include "wire/calls.h"

namespace allot::cli {

// The lines that `up` and `status` share: nodes, jobs, containment and places.
[[nodiscard]] std::string describe_cluster(const wire::ClusterState& cluster);
// The last of those.
[[nodiscard]] std::string describe_daemon(const wire::DaemonFacts& daemon);

// Its nodes, and the names of what else it has.
[[nodiscard]] std::string describe_site(const Site& site);

// "1 job", "2 jobs".
[[nodiscard]] std::string count_of(std::uint64_t count, std::string_view noun);

// Each of these is one JSON object and a newline.
[[nodiscard]] std::string version_json();
[[nodiscard]] std::string cluster_json(const wire::ClusterState& cluster);
[[nodiscard]] std::string no_cluster_json();
[[nodiscard]] std::string stopped_json(const wire::ClusterState& before, bool cancelled_jobs);
[[nodiscard]] std::string reading_json(const site::Reading& reading);

}  // namespace allot::cli
