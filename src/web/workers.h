// A few threads that take turns at a bounded line of tasks.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace allot::web {

class Workers {
 public:
  explicit Workers(std::size_t threads);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  // Waits for the tasks under way, and drops the others.
  ~Workers();

  // Any thread may call it. False if too many wait already.
  [[nodiscard]] bool post(std::function<void()> task);

 private:
  [[nodiscard]] std::function<void()> next();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool is_closed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace allot::web
