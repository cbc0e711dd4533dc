// The CPUs of this machine, as a node presents them.
#pragma once

#include <cstdint>
#include <vector>

#include "base/result.h"
#include "model/site/cluster.h"

namespace allot::agent {

// A hardware thread. Sockets and cores are numbered across the whole machine.
struct HardwareThread {
  std::uint32_t socket = 0;
  std::uint32_t core = 0;
  std::uint32_t os_index = 0;
};

// Those that this process may use, core by core, so that a Share's CPU is an index into them.
[[nodiscard]] const Result<std::vector<HardwareThread>>& usable_threads();

// Sockets, cores and threads that multiply to their number. Where sockets differ there is one socket, and
// where cores differ each thread is a core.
[[nodiscard]] Node shape_of(const std::vector<HardwareThread>& threads);

}  // namespace allot::agent
