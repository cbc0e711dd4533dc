#include "web/workers.h"

namespace allot::web {
namespace {

constexpr std::size_t kMostWaiting = 64;

}  // namespace

Workers::Workers(std::size_t threads) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this] {
      while (const auto task = next()) task();
    });
  }
}

Workers::~Workers() {
  {
    const std::lock_guard lock{mutex_};
    is_closed_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

bool Workers::post(std::function<void()> task) {
  {
    const std::lock_guard lock{mutex_};
    if (tasks_.size() >= kMostWaiting) return false;
    tasks_.push_back(std::move(task));
  }
  changed_.notify_one();
  return true;
}

std::function<void()> Workers::next() {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return is_closed_ || !tasks_.empty(); });
  if (is_closed_) return nullptr;
  std::function<void()> task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

}  // namespace allot::web
