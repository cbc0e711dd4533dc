// The server's stream to the hub in srun, by way of the supervisor.
#pragma once

#include <mutex>

#include "mpi/messages.h"
#include "wire/framing.h"

namespace allot::mpi_server {

class Uplink {
 public:
  explicit Uplink(int socket) : socket_(socket) {}

  // From any thread. Returns once the supervisor can read all of it, so that it comes before the news of a
  // task's exit.
  void send(const mpi::ToHub& message);

  // These two are for one thread. The first waits, and is false once the step is over.
  [[nodiscard]] bool read_more();
  [[nodiscard]] std::optional<mpi::ToServer> next();

 private:
  int socket_;
  std::mutex sending_;
  wire::FrameReader reader_{mpi::kMaxFrameBytes};
};

}  // namespace allot::mpi_server
