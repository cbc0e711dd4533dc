// The jobs that wait only for resources, in order of rank, grouped by shape.
//
// Jobs of one shape fit or fail alike, so a pass looks at the first of each group and, when that one must
// wait, never at the thousands behind it. They also keep their order as fair share changes, so only the
// groups' leaders are ever ranked again.
#pragma once

#include <map>

#include "core/policy/ranking.h"
#include "model/journal.h"

namespace allot::core {

// All that decides where a job can run and what its priority is, but for its age.
class Shape {
 public:
  explicit Shape(const Job& job);

  bool operator<(const Shape& other) const;

 private:
  std::shared_ptr<const Submission> example_;
  JobId throttled_array_;  // a throttle stops one array's tasks, and must not hide other jobs behind them
  bool requeued_;          // see tier_of()
};

class Queue {
 public:
  explicit Queue(std::shared_ptr<const Ranking> ranking) : ranking_(std::move(ranking)) {}

  [[nodiscard]] const std::shared_ptr<const Ranking>& ranking() const { return ranking_; }
  // Requires: it is by the same rules as the last.
  void rank_by(std::shared_ptr<const Ranking> ranking);
  [[nodiscard]] std::size_t shapes() const { return groups_.size(); }

  void insert(const JobPtr& job);
  // Requires: this very record was inserted.
  void erase(const Job& job);

  // The first job at or after `from` that leads its group. Null if there is none.
  [[nodiscard]] JobPtr leader_from(Rank from) const;
  // The first job of the same shape that ranks after this one. Null if there is none.
  [[nodiscard]] JobPtr follower_of(const Job& job) const;

 private:
  using Group = std::map<Place, JobPtr>;

  void add_leader(const Group& group);
  void drop_leader(const Group& group);

  std::shared_ptr<const Ranking> ranking_;
  std::map<Shape, Group> groups_;
  std::map<Rank, JobPtr> leaders_;
};

}  // namespace allot::core
