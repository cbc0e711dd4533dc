// Where the core's inputs about nodes come in, and where what is due for each node is done.
//
// Inputs only record facts in a node's status. What follows from the status, the site and the time is worked
// out when the node is next tended, so a restart or a new site file needs no path of its own.
#pragma once

#include "core/nodes/status.h"

namespace allot::core {

// Counts the node as silent from now, and begins its time-outs and its power command anew.
void start_afresh(State& state, NodeIndex node);

void hear_node(State& state, NodeIndex node, decltype(Report::body) report);
void errand_ended(State& state, const ErrandResult& result);

// These two go before and after the planner's pass.
void tend_nodes(State& state);
void switch_nodes(State& state);
[[nodiscard]] NextLook next_tending(const State& state);

}  // namespace allot::core
