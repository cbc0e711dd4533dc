// Each part of the file has a reader, which is given the top of the file and adds to its draft.
#pragma once

#include "site/read/section.h"

namespace allot::site {

// In this order, since later parts refer to nodes and are in the site's time zone.
void read_settings(Section& top);
void read_nodes(Section& top);
void read_partitions(Section& top);
void read_qos(Section& top);
void read_accounts(Section& top);
void read_users(Section& top);
void read_licences(Section& top);
void read_reservations(Section& top);
void read_switches(Section& top);
void read_upkeep(Section& top);
void read_host_rules(Section& top);
void read_problems(Section& top);

// What several parts have in common.

// Reads a list of declared nodes, each once. Returns true if it is "all", which means the compute nodes.
bool read_node_list(Section& section, std::string_view key, std::vector<std::string>& nodes);

// Reads `max_time`, `per_job` and `per_user`.
void read_own_limits(Section& section, Limits& limits);
void read_allowance(Section& section, std::string_view key, Allowance& allowance);

// Reads `billing`, whose weights replace those of the same resources. A CPU weighs 1 unless it is told.
void read_billing(Section& section, std::vector<Weight>& weights);

[[nodiscard]] Parsed<PreemptMode> preempt_mode(std::string_view text);

}  // namespace allot::site
