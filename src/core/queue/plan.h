// What the last pass made of the jobs that it could not start.
#pragma once

#include <map>

#include "core/queue/shape.h"

namespace allot::core {

struct Prospect {
  Rejection wait;
  std::optional<Forecast> forecast;
};

struct Plan {
  std::map<JobId, Prospect> booked;
  std::map<Shape, Rejection> stuck;  // for the jobs of that shape that are not booked

  // Requires: the job waits only for resources.
  [[nodiscard]] Prospect of(const Job& job) const {
    if (const auto own = booked.find(job.id); own != booked.end()) return own->second;
    const auto alike = stuck.find(Shape{job});
    return {alike == stuck.end() ? Rejection{Cause::priority, Outlook::not_now} : alike->second};
  }
};

}  // namespace allot::core
