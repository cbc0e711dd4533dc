// How a step's tasks are to find their MPI server, which does not run yet.
#pragma once

#include "supervisor/launch/plan.h"

namespace allot::supervisor {

struct MpiOffer {
  Fd listener;         // for PMIx, on loopback; empty if the step has none
  std::string folder;  // for the server to make, and to remove
};

// Adds what the tasks must know to the plan's variables.
[[nodiscard]] Result<MpiOffer> offer_mpi(Plan& plan, const host::Assignment& assignment);

[[nodiscard]] inline bool has_pmi(MpiSupport mpi) {
  return mpi == MpiSupport::pmi2 || mpi == MpiSupport::both;
}

}  // namespace allot::supervisor
