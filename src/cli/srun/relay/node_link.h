// srun's connection to a step on one node.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wire/connection.h"
#include "wire/session.h"

namespace allot::cli::srun {

struct NodeLink {
  std::string node;
  std::vector<std::uint32_t> ranks;
  std::optional<wire::Connection> connection;  // until the step has finished there
  bool takes_input = false;
  std::uint64_t input_in_flight = 0;  // bytes
  bool offers_mpi = false;
  bool paused = false;              // its output
  std::uint64_t mpi_in_flight = 0;  // bytes

  // A connection that has broken shows when it is next read, after all that the node still sent.
  void send(const wire::session::ToSupervisor& message) {
    if (connection) std::ignore = connection->send(message);
  }
};

}  // namespace allot::cli::srun
