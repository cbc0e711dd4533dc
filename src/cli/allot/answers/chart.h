// A run's memory as a chart for a terminal.
#pragma once

#include "cli/allot/answers/page.h"
#include "model/journal.h"

namespace allot::cli {

// Draws memory over time, as high as its peak. Draws nothing from fewer than two samples.
void draw_memory(Page& page, const NodeSamples& node, std::string_view title);

}  // namespace allot::cli
