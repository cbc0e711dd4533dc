#include "core/plan/queue.h"

#include <tuple>

#include "base/check.h"

namespace allot::core {

Rank rank_of(const Job& job) {
  return {~job.priority, job.submission->id, job.array ? job.array->tasks.front() : 0, job.id};
}

bool Queue::Shape::operator<(const Shape& other) const {
  const auto key = [](const Shape& shape) {
    const JobRequest& request = shape.example->request;
    return std::tie(shape.throttled_array, request.time_limit, request.time_min, request.deadline,
                    request.partitions, request.resources);
  };
  return key(*this) < key(other);
}

Queue::Shape Queue::shape_of(const Job& job) {
  const bool throttled = job.array && job.array->throttle > 0;
  return {job.submission, throttled ? job.submission->id : JobId{}};
}

void Queue::insert(const JobPtr& job) {
  Group& group = groups_[shape_of(*job)];
  if (!group.empty()) leaders_.erase(group.begin()->first);
  group.emplace(rank_of(*job), job);
  leaders_.insert(*group.begin());
}

void Queue::erase(const Job& job) {
  const auto found = groups_.find(shape_of(job));
  ALLOT_CHECK(found != groups_.end());
  Group& group = found->second;
  leaders_.erase(group.begin()->first);
  group.erase(rank_of(job));
  if (group.empty()) {
    groups_.erase(found);
  } else {
    leaders_.insert(*group.begin());
  }
}

JobPtr Queue::leader_from(Rank from) const {
  const auto leader = leaders_.lower_bound(from);
  return leader == leaders_.end() ? nullptr : leader->second;
}

JobPtr Queue::follower_of(const Job& job) const {
  const Group& group = groups_.at(shape_of(job));
  const auto follower = group.upper_bound(rank_of(job));
  return follower == group.end() ? nullptr : follower->second;
}

}  // namespace allot::core
