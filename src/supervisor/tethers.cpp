#include "supervisor/tethers.h"

#include <algorithm>

#include "supervisor/launch/news.h"

namespace allot::supervisor {
namespace {

constexpr Seconds kPatienceAfterRun{20};

}  // namespace

Fd Tethers::take_leg(std::uint64_t id, Fd leg) {
  if (const auto known = tethers_.find(id); known != tethers_.end()) {
    known->second.take_leg(std::move(leg));
    return {};
  }
  auto ends = socket_pair();
  if (!ends || !can_spare(ends->second)) return {};
  tethers_.try_emplace(id, loop_, std::move(ends->first), [] {}).first->second.take_leg(std::move(leg));
  return std::move(ends->second);
}

void Tethers::settle(bool run_is_over) {
  std::erase_if(tethers_, [](const auto& each) { return each.second.finished(); });
  const auto is_adrift = [](const auto& each) { return each.second.needs_leg(); };
  const bool counts = run_is_over && std::any_of(tethers_.begin(), tethers_.end(), is_adrift);
  if (std::exchange(counting_down_, counts) == counts) return;
  if (!counts) return patience_timer_.cancel();
  patience_timer_.set(kPatienceAfterRun, [this, is_adrift] { std::erase_if(tethers_, is_adrift); });
}

}  // namespace allot::supervisor
