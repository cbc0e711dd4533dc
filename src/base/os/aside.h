// Work that may hang, as on a file server, and so must not hold up the thread that wants it.
#pragma once

#include <future>
#include <system_error>
#include <thread>

namespace allot {

// Unlike that of std::async, this future does not wait when it is dropped. So `work` must own all that it
// uses.
// It is not valid if the host's threads are used up, which must not end a daemon.
template <class Work>
[[nodiscard]] auto run_aside(Work work) {
  std::packaged_task<std::invoke_result_t<Work>()> task{std::move(work)};
  auto answer = task.get_future();
  try {
    std::thread{std::move(task)}.detach();
  } catch (const std::system_error&) {
    answer = {};
  }
  return answer;
}

template <class Value>
[[nodiscard]] bool comes_within(const std::future<Value>& answer, std::chrono::milliseconds patience) {
  return answer.valid() && answer.wait_for(patience) == std::future_status::ready;
}

}  // namespace allot
