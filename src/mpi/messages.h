// What a step's MPI servers, one on each node, and the hub in srun say to each other. The frames travel
// inside the step's session (wire/session.h), in pieces.
//
//   server                                          hub
//   Hello                                   --->
//                                           <---    World, before all else
//   Joined ... Left or Aborted, for a rank  --->
//   Fence                                   --->
//                                           <---    Fence, once every node that has one of its ranks has sent
//                                           it
//   Fetch                                   --->    Fetch, to the rank's node
//                                           <---    Fetched, from there
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/index_set.h"
#include "base/time.h"

namespace allot::mpi {

// Of the data of one fence, from all nodes together.
inline constexpr std::size_t kMaxFenceBytes = 1 << 30;
inline constexpr std::size_t kMaxFrameBytes = kMaxFenceBytes + (16 << 20);

struct NodeRanks {
  std::string name;
  IndexSet ranks;

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.ranks); }
};

// Each rank from 0 to size() - 1 is on one node.
struct World {
  std::string name;  // of the PMIx namespace and of PMI's key-value space
  std::vector<NodeRanks> nodes;

  [[nodiscard]] std::uint32_t size() const;
  // For each rank, an index into `nodes`.
  [[nodiscard]] std::vector<std::uint32_t> node_of_ranks() const;
  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.nodes); }
};

struct Hello {};

// These three are sent before the rank is answered, and so before it can exit.
struct Joined {
  std::uint32_t rank = 0;

  static void fields(auto& s, auto& f) { f(1, s.rank); }
};

struct Left {
  std::uint32_t rank = 0;

  static void fields(auto& s, auto& f) { f(1, s.rank); }
};

struct Aborted {
  std::uint32_t rank = 0;
  int code = 0;

  static void fields(auto& s, auto& f) { f(1, s.rank)(2, s.code); }
};

// A rank that aborts waits for an answer, and so stays in its peers' sight until srun kills them all. It gets
// one after this long, in case srun does not: the job may be in its grace.
[[nodiscard]] inline Millis abort_delay(const World& world) { return Millis{world.size() > 1 ? 2000 : 0}; }

enum class Service : std::uint8_t { pmi, pmix };

// Those of one service and one set of ranks complete in order.
struct Fence {
  Service service = Service::pmi;
  IndexSet ranks;
  std::string data;  // to the hub, the node's own; from the hub, that of all nodes, end to end

  static void fields(auto& s, auto& f) { f(1, s.service)(2, s.ranks)(3, s.data); }
};

// Asks for what one rank has published: PMIx's direct modex.
struct Fetch {
  std::uint64_t id = 0;  // the sender's own
  std::uint32_t rank = 0;

  static void fields(auto& s, auto& f) { f(1, s.id)(2, s.rank); }
};

struct Fetched {
  std::uint64_t id = 0;
  std::optional<std::string> data;

  static void fields(auto& s, auto& f) { f(1, s.id)(2, s.data); }
};

// The server cannot do its work, so the step must end.
struct Trouble {
  std::string message;

  static void fields(auto& s, auto& f) { f(1, s.message); }
};

using ToHub = std::variant<Hello, Joined, Left, Aborted, Fence, Fetch, Fetched, Trouble>;
using ToServer = std::variant<World, Fence, Fetch, Fetched>;

}  // namespace allot::mpi
