// Serves the ranks of one step on one node, until the supervisor closes its stream.
#pragma once

#include <map>

#include "host/io/event_loop.h"
#include "mpi/pmi_service.h"
#include "mpi_server/uplink.h"

namespace allot::mpi_server {

// What the supervisor hands over: see main.cpp.
struct Inheritance {
  std::string node;
  std::string folder;
  int uplink = -1;
  int listener = -1;                         // if the step has PMIx
  std::map<std::uint32_t, int> pmi_sockets;  // by rank
};

class Server {
 public:
  Server(host::EventLoop& loop, Inheritance inheritance);

  void serve();

 private:
  struct PmiSocket {
    Fd fd;
    std::optional<host::Watch> watch;
    std::optional<host::Timer> hang_up;
  };
  enum class Pmix : std::uint8_t { unused, running, failed };

  void hear_hub();
  void begin(mpi::World world);
  void hear_rank(std::uint32_t rank);
  void tell_rank(std::uint32_t rank, std::string_view bytes);
  // Starts it when it is first needed.
  bool has_pmix();

  host::EventLoop& loop_;
  Inheritance inheritance_;
  Uplink uplink_;
  bool over_ = false;
  mpi::World world_;
  std::size_t node_ = 0;
  std::optional<mpi::PmiService> pmi_;
  std::map<std::uint32_t, PmiSocket> pmi_sockets_;
  std::optional<host::Watch> first_caller_;
  Pmix pmix_ = Pmix::unused;
};

}  // namespace allot::mpi_server
