// What `allot simulate` shows of its replays.
#pragma once

#include "sim/measures.h"

namespace allot::cli {

struct Replayed {
  sim::Scenario scenario;
  std::string label;  // tells it from the others; safe for a terminal
  sim::Replay replay;
  sim::Measures measures;
};

// These require at least one replay, and the plot one with a job.
[[nodiscard]] std::string simulation_text(const sim::Trace& trace, const std::vector<Replayed>& all);
[[nodiscard]] std::string simulation_json(const sim::Trace& trace, const std::vector<Replayed>& all);
[[nodiscard]] std::string simulation_svg(const sim::Trace& trace, const std::vector<Replayed>& all);

// "3 with no run time, 1 malformed".
[[nodiscard]] std::string describe_skipped(const sim::Skipped& skipped);

}  // namespace allot::cli
