#include "host/io/event_loop.h"

#include <algorithm>
#include <array>

#include "base/check.h"

namespace allot::host {

Result<EventLoop> EventLoop::make() {
  Fd epoll{::epoll_create1(EPOLL_CLOEXEC)};
  if (!epoll) return fail_errno("epoll_create1");
  return EventLoop{std::move(epoll)};
}

int EventLoop::milliseconds_to_wait() const {
  if (alarms_.empty()) return -1;
  const auto left = std::chrono::ceil<Millis>(alarms_.begin()->first.first - Clock::now());
  return static_cast<int>(std::clamp<Millis>(left, Millis{0}, Minutes{1}).count());
}

void EventLoop::turn() {
  std::array<epoll_event, 64> ready;
  const int count = ::epoll_wait(epoll_.get(), ready.data(), ready.size(), milliseconds_to_wait());
  for (int index = 0; index < count; ++index) {
    const std::uint64_t id = ready[index].data.u64;  // a copy, as the event is packed
    const auto watch = watches_.find(id);
    if (watch != watches_.end()) Callback{*watch->second}();  // a copy, as the watch may be destroyed
  }
  const auto now = Clock::now();
  while (!alarms_.empty() && alarms_.begin()->first.first <= now) alarms_.extract(alarms_.begin()).mapped()();
}

Watch::Watch(EventLoop& loop, int fd, std::uint32_t events, Callback callback)
    : loop_(loop), fd_(fd), id_(++loop.last_id_), callback_(std::move(callback)) {
  await(events);
}

void Watch::await(std::uint32_t events) {
  if (events == events_) return;
  const int operation = events == 0 ? EPOLL_CTL_DEL : events_ == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
  epoll_event event{.events = events, .data = {.u64 = id_}};
  ALLOT_CHECK(::epoll_ctl(loop_.epoll_.get(), operation, fd_, &event) == 0);
  events_ = events;
  if (events == 0) {
    loop_.watches_.erase(id_);
  } else {
    loop_.watches_[id_] = &callback_;
  }
}

void Timer::set(Clock::duration delay, Callback callback) {
  cancel();
  alarm_ = {Clock::now() + delay, ++loop_.last_id_};
  loop_.alarms_.emplace(alarm_, std::move(callback));
}

void Timer::cancel() {
  loop_.alarms_.erase(alarm_);
  paused_.reset();
}

void Timer::pause() {
  if (auto entry = loop_.alarms_.extract(alarm_)) {
    paused_.emplace(alarm_.first - Clock::now(), std::move(entry.mapped()));
  }
}

void Timer::resume() {
  if (auto paused = std::exchange(paused_, std::nullopt)) set(paused->first, std::move(paused->second));
}

}  // namespace allot::host
