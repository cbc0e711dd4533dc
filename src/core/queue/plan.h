// What the last pass made of the jobs that it could not start.
#pragma once

#include <map>

#include "core/queue/shape.h"
#include "model/snapshot.h"

namespace allot::core {

struct Prospect {
  Rejection wait;
  std::optional<Forecast> forecast;
};

struct Plan {
  std::map<JobId, Prospect> booked;
  std::map<Shape, Rejection> stuck;  // for the jobs of that shape that are not booked
  // These three are for a copy of the plan.
  std::vector<BookedRoom> rooms;
  Instant ranked_at;
  std::uint64_t revision = 0;  // of the site

  // Requires: the job waits only for resources.
  [[nodiscard]] Prospect of(const Job& job) const {
    if (const auto own = booked.find(job.id); own != booked.end()) return own->second;
    const auto alike = stuck.find(Shape{job});
    return {alike == stuck.end() ? Rejection{Cause::priority, Outlook::not_now} : alike->second};
  }
};

}  // namespace allot::core
