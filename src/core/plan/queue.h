// The jobs that wait only for resources, in order of priority, grouped by shape.
//
// Jobs of one shape fit or fail alike, so a pass looks at the first of each group and, when that one must
// wait, never at the thousands behind it.
#pragma once

#include <map>
#include <set>

#include "model/journal.h"

namespace allot::core {

// A place in the queue. The lesser goes first.
struct Rank {
  std::uint32_t negated_priority = 0;
  JobId submission{};
  std::uint32_t first_task = 0;
  JobId job{};

  friend auto operator<=>(const Rank&, const Rank&) = default;
};

[[nodiscard]] Rank rank_of(const Job& job);

class Queue {
 public:
  void insert(const JobPtr& job);
  // Requires: this very record was inserted.
  void erase(const Job& job);

  // The first job at or after `from` that leads its group. Null if there is none.
  [[nodiscard]] JobPtr leader_from(Rank from) const;
  // The first job of the same shape that ranks after this one. Null if there is none.
  [[nodiscard]] JobPtr follower_of(const Job& job) const;

 private:
  struct Shape {
    std::shared_ptr<const Submission> example;
    JobId throttled_array{};  // a throttle stops one array's tasks, and must not hide other jobs behind them

    bool operator<(const Shape& other) const;
  };
  using Group = std::map<Rank, JobPtr>;

  [[nodiscard]] static Shape shape_of(const Job& job);

  std::map<Shape, Group> groups_;
  Group leaders_;
};

}  // namespace allot::core
