// Rules out, at little cost, most of the jobs that cannot start now. It never rules out one that can.
#pragma once

#include "core/plan/free/leeway.h"
#include "core/queue/sketch.h"

namespace allot::core {

// Good for one pass, in which nothing may come free. Refers to the pool.
class Sieve {
 public:
  Sieve(const NodePool& nodes, Instant now) : nodes_(nodes), now_(now) {}

  // These two require a plain sketch. The first heeds only the running jobs, and the second bookings too.
  [[nodiscard]] bool has_vacancies_for(const Sketch& sketch) const;
  [[nodiscard]] bool may_start(const Sketch& sketch, Millis stay);

  // It stays right without these, but lets ever more through.
  void note_start() { is_outdated_ = true; }
  void note_miss();

 private:
  const NodePool& nodes_;
  Instant now_;
  std::map<const Partition*, Leeway> leeways_;
  bool is_outdated_ = false;
};

}  // namespace allot::core
