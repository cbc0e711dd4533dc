// Waits for descriptors and timers on one thread. It is much smaller than Asio, which matters to a program
// that is started for every job.
//
// A callback may destroy any Watch or Timer, even its own. One that is destroyed is never called again.
#pragma once

#include <sys/epoll.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "base/os/fd.h"
#include "base/time.h"

namespace allot::host {

using Clock = std::chrono::steady_clock;
using Callback = std::function<void()>;

class EventLoop {
 public:
  [[nodiscard]] static Result<EventLoop> make();

  // Waits until something is ready or due, and calls back.
  void turn();

 private:
  friend class Watch;
  friend class Timer;
  using Alarm = std::pair<Clock::time_point, std::uint64_t>;

  explicit EventLoop(Fd epoll) : epoll_(std::move(epoll)) {}
  [[nodiscard]] int milliseconds_to_wait() const;

  Fd epoll_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, const Callback*> watches_;
  std::map<Alarm, Callback> alarms_;
};

// Calls back while a descriptor is ready, or has failed. Destroy it before the descriptor is closed.
class Watch {
 public:
  Watch(EventLoop& loop, int fd, std::uint32_t events, Callback callback);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { await(0); }

  // EPOLLIN, EPOLLOUT, both, or 0 to hear nothing.
  void await(std::uint32_t events);

 private:
  EventLoop& loop_;
  int fd_;
  std::uint64_t id_;
  std::uint32_t events_ = 0;
  Callback callback_;
};

class Timer {
 public:
  explicit Timer(EventLoop& loop) : loop_(loop) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  // Calls back once. Replaces what was set before.
  void set(Clock::duration delay, Callback callback);
  void cancel();

  // Stops the countdown, and lets it go on.
  void pause();
  void resume();

 private:
  EventLoop& loop_;
  EventLoop::Alarm alarm_;
  std::optional<std::pair<Clock::duration, Callback>> paused_;
};

}  // namespace allot::host
