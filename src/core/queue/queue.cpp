#include "core/queue/queue.h"

#include <tuple>

#include "base/check.h"

namespace allot::core {

Shape::Shape(const Job& job)
    : example_(job.submission),
      throttled_array_(job.array && job.array->throttle > 0 ? job.submission->id : JobId{}),
      requeued_(job.attempt > 0) {}

bool Shape::operator<(const Shape& other) const {
  const auto key = [](const Shape& shape) {
    const Submission& s = *shape.example_;
    const JobRequest& r = s.request;
    return std::tie(shape.throttled_array_, shape.requeued_, s.owner.user, r.time_limit, r.time_min,
                    r.deadline, r.nice, r.priority, s.time_granted, s.size_granted, s.asked.cpus,
                    r.partitions, r.account, r.qos, r.reservation, r.licences, r.resources, r.switch_wait);
  };
  return key(*this) < key(other);
}

void Queue::add_leader(const Group& group) {
  if (!group.empty()) leaders_.emplace(ranking_->rank(*group.begin()->second), group.begin()->second);
}

void Queue::drop_leader(const Group& group) {
  if (!group.empty()) leaders_.erase(ranking_->rank(*group.begin()->second));
}

void Queue::rank_by(std::shared_ptr<const Ranking> ranking) {
  ranking_ = std::move(ranking);
  leaders_.clear();
  for (const auto& [shape, group] : groups_) add_leader(group);
}

void Queue::insert(const JobPtr& job) {
  Group& group = groups_[Shape{*job}];
  drop_leader(group);
  group.emplace(ranking_->place(*job), job);
  add_leader(group);
}

void Queue::erase(const Job& job) {
  const auto found = groups_.find(Shape{job});
  ALLOT_CHECK(found != groups_.end());
  Group& group = found->second;
  drop_leader(group);
  group.erase(ranking_->place(job));
  add_leader(group);
  if (group.empty()) groups_.erase(found);
}

JobPtr Queue::leader_from(Rank from) const {
  const auto leader = leaders_.lower_bound(from);
  return leader == leaders_.end() ? nullptr : leader->second;
}

JobPtr Queue::follower_of(const Job& job) const {
  const Group& group = groups_.at(Shape{job});
  const auto follower = group.upper_bound(ranking_->place(job));
  return follower == group.end() ? nullptr : follower->second;
}

}  // namespace allot::core
