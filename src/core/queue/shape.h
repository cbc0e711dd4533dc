#pragma once

#include "model/job/job.h"

namespace allot::core {

// All that decides where a job can run and what its priority is, but for its age.
class Shape {
 public:
  explicit Shape(const Job& job);

  bool operator<(const Shape& other) const;

 private:
  // These settle most comparisons, with no look at the request.
  UserId user_;
  std::uint32_t cpus_;
  Minutes limit_;
  JobId throttled_array_;  // a throttle stops one array's tasks, and must not hide other jobs behind them
  bool requeued_;          // see tier_of()
  std::shared_ptr<const Submission> example_;
};

}  // namespace allot::core
