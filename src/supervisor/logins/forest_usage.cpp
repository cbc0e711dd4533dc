#include "supervisor/logins/forest_usage.h"

#include <algorithm>

namespace allot::supervisor {

// The count bounds the walk, since ids that were reused during a reading can form a ring.
bool ForestUsage::has_ancestor_in(const std::map<pid_t, Reading>& now, pid_t pid) const {
  for (std::size_t steps = 0; steps < last_.size() && last_.contains(pid); ++steps) {
    pid = last_.at(pid).parent;
    if (now.contains(pid)) return true;
  }
  return false;
}

void ForestUsage::see(std::map<pid_t, Reading> now) {
  for (const auto& [pid, reading] : last_) {
    if (!now.contains(pid) && !has_ancestor_in(now, pid)) gone_ = combined(gone_, reading.usage);
  }
  Usage sum = gone_;
  for (const auto& [pid, reading] : now) sum = combined(sum, reading.usage);
  total_ = {.user_cpu = std::max(total_.user_cpu, sum.user_cpu),
            .system_cpu = std::max(total_.system_cpu, sum.system_cpu),
            .read_bytes = std::max(total_.read_bytes, sum.read_bytes),
            .written_bytes = std::max(total_.written_bytes, sum.written_bytes)};
  last_ = std::move(now);
}

}  // namespace allot::supervisor
