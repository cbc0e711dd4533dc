#include "core/plan/sleepers.h"

#include <algorithm>

#include "core/fit/bisect.h"

namespace allot::core {

Instant up_by(const NodeStatus& status, const PowerPolicy& policy, Instant now) {
  if (status.power == Power::coming_on) return std::max(now, status.power_since + policy.boot_time);
  const Instant off = status.power == Power::going_off ? status.power_since + policy.off_time : now;
  return std::max(now, off) + policy.boot_time;
}

Sleepers::Sleepers(const Ground& ground, const std::vector<Candidate>& candidates, Instant now,
                   const std::function<bool(const NodeStatus&, Instant)>& is_usable)
    : now_(now) {
  for (const Candidate& each : candidates) {
    const NodeRecord& record = ground.nodes[each.index];
    if (record.is_awake()) {
      awake_.push_back(each);
    } else if (const Instant up = up_by(record.status, ground.site().power, now);
               is_usable(record.status, up)) {
      asleep_.push_back({each, up, record.status.power == Power::coming_on || !record.jobs.empty()});
    }
  }
  std::stable_sort(asleep_.begin(), asleep_.end(), [](const Sleeper& a, const Sleeper& b) {
    return std::tuple{!a.candidate.required, !a.is_booting, a.up_by} <
           std::tuple{!b.candidate.required, !b.is_booting, b.up_by};
  });
}

void Sleepers::try_fewest(const std::function<bool(const std::vector<Candidate>&, Instant)>& fits) const {
  const auto too_few = [&](std::uint64_t count) {
    std::vector<Candidate> among = awake_;
    Instant all_up = now_;
    for (std::size_t index = 0; index < count; ++index) {
      among.push_back(asleep_[index].candidate);
      all_up = std::max(all_up, asleep_[index].up_by);
    }
    std::sort(among.begin(), among.end(),
              [](const Candidate& a, const Candidate& b) { return a.index < b.index; });
    return !fits(among, all_up);
  };
  if (too_few(0)) std::ignore = largest_fitting(1, asleep_.size(), too_few);
}

}  // namespace allot::core
