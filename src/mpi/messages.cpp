#include "mpi/messages.h"

#include "wire/instantiate.h"

namespace allot::mpi {

std::uint32_t World::size() const {
  std::uint64_t total = 0;
  for (const NodeRanks& node : nodes) total += node.ranks.size();
  return static_cast<std::uint32_t>(total);
}

std::vector<std::uint32_t> World::node_of_ranks() const {
  std::vector<std::uint32_t> node_of(size());
  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    for (const std::uint32_t rank : nodes[node].ranks.values()) node_of[rank] = node;
  }
  return node_of;
}

}  // namespace allot::mpi

ALLOT_WIRE_MESSAGE(allot::mpi::ToHub);
ALLOT_WIRE_MESSAGE(allot::mpi::ToServer);
