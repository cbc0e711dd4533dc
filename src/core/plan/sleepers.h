// Nodes that are off to save power can be planned on like any other, from when they could be up.
#pragma once

#include "core/plan/ground.h"

namespace allot::core {

// When the node would be up if it were asked for at `now`. Requires: it is not awake.
[[nodiscard]] Instant up_by(const NodeStatus& status, const PowerPolicy& policy, Instant now);

// Some candidates, in the order in which they should be turned to: those that are awake, and then the others
// by how soon they could be.
class Sleepers {
 public:
  // Leaves out a sleeper for which `is_usable` is false, given its status and when it could be up.
  Sleepers(const Ground& ground, const std::vector<Candidate>& candidates, Instant now,
           const std::function<bool(const NodeStatus&, Instant)>& is_usable);

  // Gives `fits` those that are awake and ever fewer of the others, in node order, and when they would all be
  // up. The last call that returns true has the fewest that do.
  void try_fewest(const std::function<bool(const std::vector<Candidate>&, Instant)>& fits) const;

 private:
  struct Sleeper {
    Candidate candidate;
    Instant up_by;
    bool is_booting = false;
  };

  Instant now_;
  std::vector<Candidate> awake_;
  std::vector<Sleeper> asleep_;
};

}  // namespace allot::core
