// What a run's samples show.
#pragma once

#include "model/history.h"

namespace allot::advice {

// How many it kept busy at once, at its busiest for some seconds. Nothing if they were not measured.
[[nodiscard]] std::optional<double> busiest_cpus(const HistoryRow& run);
[[nodiscard]] std::optional<double> busiest_gpus(const HistoryRow& run);
// The whole number that is enough for that.
[[nodiscard]] std::uint32_t cpus_needed(double busy);
[[nodiscard]] std::uint32_t gpus_needed(double busy);

// For how long before its last sample it neither computed nor moved data, on any node.
[[nodiscard]] Millis idle_at_end(const std::vector<NodeSamples>& nodes);
[[nodiscard]] std::vector<std::string> idle_nodes(const std::vector<NodeSamples>& nodes);

// Memory that rose in every part of the run, and had not levelled off at its end.
struct Leak {
  std::string node;
  std::uint64_t from_bytes = 0;
  std::uint64_t to_bytes = 0;
  Millis over{0};
};
[[nodiscard]] std::optional<Leak> find_leak(const std::vector<NodeSamples>& nodes);

// That of the highest peak. Null if there is none.
[[nodiscard]] const NodeSamples* fullest_node(const std::vector<NodeSamples>& nodes);

}  // namespace allot::advice
