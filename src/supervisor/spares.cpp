#include "supervisor/spares.h"

#include <sys/socket.h>

#include <algorithm>

#include "host/io/channel.h"

namespace allot::supervisor {
namespace {

// Past this, a fork is a negligible part of the time between two jobs.
constexpr Millis kPatience{100};
constexpr std::size_t kMostSpares = 64;

}  // namespace

void Spares::add(std::string owner, Fd line) {
  if (waiting_.size() == kMostSpares) waiting_.pop_front();
  waiting_.push_back({std::move(owner), std::move(line), host::Clock::now() + kPatience});
}

bool Spares::hand_over(std::string_view owner, std::string_view request, std::span<const int> passed) {
  const auto newest = std::find_if(waiting_.rbegin(), waiting_.rend(),
                                   [&](const Spare& spare) { return spare.owner == owner; });
  if (newest == waiting_.rend()) return false;
  const bool sent = host::send_passing(newest->line.get(), request, passed, MSG_DONTWAIT) > 0;
  waiting_.erase(std::next(newest).base());
  return sent;
}

void Spares::dismiss_stale() {
  while (timeout_ms() == 0) waiting_.pop_front();
}

int Spares::timeout_ms() const {
  if (waiting_.empty()) return -1;
  const auto left = std::chrono::ceil<Millis>(waiting_.front().stale_at - host::Clock::now());
  return static_cast<int>(std::max(left, Millis{0}).count());
}

}  // namespace allot::supervisor
