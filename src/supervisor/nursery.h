// The process that a host's supervisors are forked from. host/supervision.h has the protocol.
//
// Forking costs a quarter of what loading the program again does. It also means that a daemon keeps the
// supervisor of its own release, whatever is installed meanwhile. The nursery never reads a job.
#pragma once

#include <optional>

#include "host/spool.h"

namespace allot::supervisor {

struct Inheritance {
  host::RunFolder folder;
  Fd assignment;
  Fd listener;
};

// Returns in each new supervisor, which leads a session, with what it is to look after. In the nursery itself
// it returns nothing, once the agent has gone. `argument` is the program's, and is written over.
[[nodiscard]] std::optional<Inheritance> serve_as_nursery(Fd agent, char* argument);

}  // namespace allot::supervisor
