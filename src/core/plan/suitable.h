// The nodes that suit a job. Few jobs differ in that, so the answers are kept.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "core/plan/free/node_set.h"
#include "model/site/site.h"

namespace allot::core {

class NodePool;

struct Suitable {
  NodeSet all;  // whatever their state
  NodeSet up;   // those that take work
  bool any_asleep = false;
  std::string away;  // the others, as a host list
};

class SuitableSets {
 public:
  // Those of the partition, and within the reservation if that is not null. Both must be of the pool's site.
  [[nodiscard]] std::shared_ptr<const Suitable> find(const NodePool& pool, const Partition& partition,
                                                     const Reservation* reservation, const Demand& demand);
  // For when some node has begun or ceased to take work, or to be awake.
  void forget() { known_.clear(); }

 private:
  using Count = std::optional<std::uint32_t>;
  using Names = std::vector<std::string>;
  using Key = std::tuple<const Partition*, const Reservation*, Count, Count, Count, std::uint64_t,
                         std::string, Names, Names, Names>;

  std::map<Key, std::shared_ptr<const Suitable>, std::less<>> known_;
};

}  // namespace allot::core
