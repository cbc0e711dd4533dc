// JSON as allot's own commands print it.
#pragma once

#include <nlohmann/json.hpp>

#include "wire/calls.h"

namespace allot::cli {

using Json = nlohmann::ordered_json;

[[nodiscard]] Json daemon_facts(const wire::DaemonFacts& daemon);
[[nodiscard]] Json cluster_facts(const wire::ClusterState& cluster);
// The keys that they add to a site's.
[[nodiscard]] Json host_rules_json(const Site& site);

// A path need not be UTF-8.
[[nodiscard]] inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace allot::cli
