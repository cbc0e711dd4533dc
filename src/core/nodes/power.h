// Power saving. A node goes round on, going_off, off and coming_on, and the site's commands move it.
//
// The planner gives jobs to sleeping nodes as to any other, with the time to boot added. So here it only
// remains to wake a node that has been given a job or is planned to get one, and to switch off one that has
// none.
#pragma once

#include "core/nodes/status.h"

namespace allot::core {

// The caller of these three saves the status.
void set_power(State& state, NodeIndex node, Power power);
void power_after_hello(State& state, NodeIndex node);
void power_command_ended(State& state, NodeIndex node, ErrandKind kind, bool succeeded);

// Ends a change of power whose time is up.
[[nodiscard]] NextLook tend_power(State& state, NodeIndex node);

// Takes note of when the plan needs each node.
void note_needs(State& state, const Plan& plan);
// Begins to switch the node off or on, if it is time. Call it once jobs have had their chance to start.
[[nodiscard]] NextLook switch_power(State& state, NodeIndex node);

}  // namespace allot::core
