#include "host/io/post.h"

#include <sys/eventfd.h>

#include "base/os/exhaustion.h"

namespace allot::host {
namespace {

Fd make_doorbell() {
  Fd doorbell{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  if (!doorbell) throw_errno();
  return doorbell;
}

}  // namespace

Post::Post(EventLoop& loop)
    : doorbell_(make_doorbell()), watch_(loop, doorbell_.get(), EPOLLIN, [this] {
        for (const Callback& task : take()) task();
      }) {}

void Post::operator()(Callback task) {
  std::unique_lock lock{mutex_};
  const bool has_rung = !tasks_.empty();
  tasks_.push_back(std::move(task));
  lock.unlock();
  if (!has_rung) ::eventfd_write(doorbell_.get(), 1);
}

std::vector<Callback> Post::take() {
  eventfd_t rings = 0;
  ::eventfd_read(doorbell_.get(), &rings);
  const std::lock_guard lock{mutex_};
  return std::exchange(tasks_, {});
}

}  // namespace allot::host
