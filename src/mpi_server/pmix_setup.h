// Starts libpmix as a server, and tells it about the step.
#pragma once

#include <pmix_server.h>

#include "base/result.h"
#include "mpi/messages.h"

namespace allot::mpi_server {

// `folder` exists, and is for the files of the library and of the ranks.
[[nodiscard]] Result<> start_library(pmix_server_module_t& callbacks, const std::string& node,
                                     const std::string& folder);

// `node` is an index into the world's. Returns when that node's ranks can connect.
[[nodiscard]] Result<> register_world(const mpi::World& world, std::size_t node, const std::string& folder);

[[nodiscard]] pmix_proc_t process_named(const std::string& space, std::uint32_t rank);

}  // namespace allot::mpi_server
