// What the rest of this folder shares: saving a node's status, and asking things of it and for it.
#pragma once

#include "core/life/state.h"
#include "core/nodes/marks.h"

namespace allot::core {

// When a node is next to be looked at, if nothing happens to it first.
using NextLook = std::optional<Instant>;

// Every change of a node's status ends with this. It notes it for the store, and has the node and the plan
// looked at again.
void save_status(State& state, NodeIndex node);
// Takes a status that the store already has.
void restore(State& state, NodeStatus status);

// Sets a mark that the cluster has decided on by itself, and saves the status.
void mark_node(State& state, NodeIndex node, NodeMark::Kind kind, Availability availability,
               std::string reason);

// Sends an order that names no run. A silent node gets what it needs after its next Hello.
void tell_node(State& state, NodeIndex node, decltype(Order::body) body);

// Has the site's command run for the node, and saves the status. Requires: the site has that command.
void begin_errand(State& state, NodeIndex node, ErrandKind kind);
// Turns those begun since the last call into effects, with many nodes to a command where it takes a list.
void hand_out_errands(State& state);

}  // namespace allot::core
