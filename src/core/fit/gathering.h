// Draws a job's nodes together: onto the fewest leaf switches, and then beneath the lowest switch.
//
// Sums over each leaf say where to look, and the caller's own fitting judges each such place, so no rule of a
// layout is repeated here. The result is the best there is for a job that counts only nodes, or only tasks.
// For any other it is never worse than the layout that it began with.
#pragma once

#include "core/fit/topology.h"

namespace allot::core {

struct Gathering {
  const Topology& topology;  // which has switches
  const Demand& demand;
  const std::vector<Candidate>& candidates;
  FreeOn free_on;
  // A layout on some of the candidates, which are in the same order. It is called a bounded number of times.
  std::function<std::optional<Layout>(const std::vector<Candidate>&)> fit;
};

// `scattered` is a layout on the candidates. Nothing if that cannot be brought within `most_leaves`. A job
// with a range of nodes gives some up for that alone.
[[nodiscard]] std::optional<Layout> gather(const Gathering& gathering, Layout scattered,
                                           std::optional<std::uint32_t> most_leaves);

}  // namespace allot::core
