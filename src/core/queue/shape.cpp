#include "core/queue/shape.h"

#include <tuple>

namespace allot::core {

Shape::Shape(const Job& job)
    : user_(job.user()),
      cpus_(job.submission->asked.cpus),
      limit_(job.request().time_limit.value_or(Minutes::max())),
      throttled_array_(job.array && job.array->throttle > 0 ? job.submission->id : JobId{}),
      requeued_(job.attempt > 0),
      example_(job.submission) {}

bool Shape::operator<(const Shape& other) const {
  const auto brief = [](const Shape& s) {
    return std::tie(s.user_, s.cpus_, s.limit_, s.throttled_array_, s.requeued_);
  };
  if (const auto order = brief(*this) <=> brief(other); std::is_neq(order)) return std::is_lt(order);
  const auto rest = [](const Submission& s) {
    const JobRequest& r = s.request;
    return std::tie(r.time_min, r.deadline, r.nice, r.priority, s.time_granted, s.size_granted, r.partitions,
                    r.account, r.qos, r.reservation, r.licences, r.resources, r.switch_wait);
  };
  return example_ != other.example_ && rest(*example_) < rest(*other.example_);
}

}  // namespace allot::core
