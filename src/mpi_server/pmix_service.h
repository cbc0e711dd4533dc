// PMIx for the ranks of one node. libpmix talks to them on a thread of its own, and asks us for whatever
// involves other nodes. Its callbacks carry no context, so a process has one such service at most.
#pragma once

#include "mpi_server/uplink.h"

namespace allot::mpi_server::pmix {

struct Settings {
  const mpi::World& world;
  std::size_t node = 0;  // an index into the world's
  int listener = -1;
  std::string folder;  // it is made
  Uplink& uplink;
};

// What `settings` refers to must last until stop().
[[nodiscard]] Result<> start(const Settings& settings);

// What the hub has sent. These require: start() has succeeded.
void fence_done(mpi::Fence fence);
void fetch(const mpi::Fetch& fetch);
void fetched(mpi::Fetched fetched);

// Also removes the files that ranks have registered for that, such as Open MPI's in /dev/shm.
void stop();

}  // namespace allot::mpi_server::pmix
