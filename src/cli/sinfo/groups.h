// Which nodes sinfo lists, and which of them share a line.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cli/sinfo/fields.h"

namespace allot::cli::sinfo {

// -t: the states of which a node must have one, or all if they were joined by '&'.
struct StateFilter {
  std::vector<bool (*)(const NodeView&)> tests;  // none lets every node through
  bool needs_all = false;

  [[nodiscard]] bool passes(const NodeView& view) const;
};

// A state may be abbreviated. The Error's message is the first word that is not one.
[[nodiscard]] Result<StateFilter> parse_state_filter(std::string_view text);
// Those of its words that some node can match.
[[nodiscard]] std::vector<std::string_view> state_filter_words();

struct Selection {
  std::optional<std::vector<std::string>> partitions;
  std::optional<std::set<std::string>> nodes;
  StateFilter states;
  std::optional<bool> silent;     // -d or -r
  bool only_with_reason = false;  // -R
  bool each_node = false;         // -N
  bool exact = false;
};

// In the order of the site's partitions and nodes. A node that is in no partition is not listed.
[[nodiscard]] std::vector<NodeGroup> group_nodes(const wire::ClusterState& cluster,
                                                 const Selection& selection, const Table<NodeField>& table,
                                                 Instant now);

}  // namespace allot::cli::sinfo
