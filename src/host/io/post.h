// Lets other threads hand work to an event loop's.
#pragma once

#include <mutex>
#include <vector>

#include "host/io/event_loop.h"

namespace allot::host {

class Post {
 public:
  explicit Post(EventLoop& loop);

  // Any thread may call this. Tasks run in the order of their posting.
  void operator()(Callback task);
  // Drops those that wait.
  void discard() { std::ignore = take(); }

 private:
  [[nodiscard]] std::vector<Callback> take();

  Fd doorbell_;
  Watch watch_;
  std::mutex mutex_;
  std::vector<Callback> tasks_;
};

}  // namespace allot::host
