// A queue between threads.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "base/time.h"

namespace allot::controller {

template <class Item>
class Mailbox {
 public:
  void post(Item item) {
    {
      const std::lock_guard lock{mutex_};
      items_.push_back(std::move(item));
    }
    changed_.notify_one();
  }

  // Up to `most` items, oldest first; none if `until` comes before any. Nothing at all once it is closed.
  [[nodiscard]] std::optional<std::vector<Item>> take(std::size_t most, std::optional<Instant> until) {
    std::unique_lock lock{mutex_};
    const auto ready = [&] { return closed_ || !items_.empty(); };
    if (until) {
      // The clock's own type overflows in the year 2262, and users can name later times.
      changed_.wait_until(lock, std::min(*until, wall_clock() + std::chrono::hours{24}), ready);
    } else {
      changed_.wait(lock, ready);
    }
    if (closed_) return std::nullopt;
    std::vector<Item> taken;
    for (; !items_.empty() && taken.size() < most; items_.pop_front())
      taken.push_back(std::move(items_.front()));
    return taken;
  }

  void close() {
    {
      const std::lock_guard lock{mutex_};
      closed_ = true;
    }
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  bool closed_ = false;
};

}  // namespace allot::controller
