// Losing touch with a node, and regaining it.
//
// Silence proves nothing: the node's jobs may be running as before. So they keep what they hold until the
// node reports on them, the site's fence command has powered it off, or an administrator gives them up.
#pragma once

#include "core/nodes/status.h"

namespace allot::core {

void node_said_hello(State& state, NodeIndex node, const report::Hello& hello);
void node_fell_silent(State& state, NodeIndex node);
// The node has reported the end of a run that the cluster no longer counts there.
void stray_ended(State& state, NodeIndex node, RunId run);

// Sets a node down that has been silent for too long, says so on its jobs, and has it fenced.
[[nodiscard]] NextLook tend_contact(State& state, NodeIndex node);
void fence_ended(State& state, NodeIndex node, bool succeeded);

// Takes it as known that the job has no process left on the node. If the node turns out to have one, it is
// killed before the node gets new work. Requires: the job is busy there.
void give_up_run(State& state, NodeIndex node, JobId job, const std::string& failure);

}  // namespace allot::core
