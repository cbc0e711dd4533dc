// Calls to the cluster that may wait for ever, made so that a signal or a deadline can end the wait.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <thread>

#include "base/time.h"
#include "cli/common/process.h"

namespace allot::cli {

// Why a wait ended early.
struct Interruption {
  int signal = 0;  // 0 if the time ran out
};

// Runs a function on a thread of its own. If that is still busy at destruction it is left behind, so the
// function must own all that it uses, and the command must be about to end.
class Errand {
 public:
  explicit Errand(std::function<void()> work);
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  ~Errand();

  // May be repeated after an Interruption. Signals that do not end a process by default are dropped.
  [[nodiscard]] Result<void, Interruption> await(SignalQueue& signals, std::optional<Millis> patience);

 private:
  std::shared_ptr<Fd> done_;
  std::thread thread_;
};

// An Errand with a result.
template <class T>
class Pending {
 public:
  explicit Pending(std::function<T()> work)
      : errand_([result = result_, work = std::move(work)] { result->emplace(work()); }) {}

  [[nodiscard]] Result<T, Interruption> await(SignalQueue& signals, std::optional<Millis> patience = {}) {
    ALLOT_TRY(errand_.await(signals, patience));
    return Result<T, Interruption>{tl::in_place, std::move(**result_)};
  }

 private:
  std::shared_ptr<std::optional<T>> result_ = std::make_shared<std::optional<T>>();
  Errand errand_;
};

using SteadyTime = std::chrono::steady_clock::time_point;

[[nodiscard]] inline SteadyTime steady_now() { return std::chrono::steady_clock::now(); }

// For poll(): -1 if there is no deadline.
[[nodiscard]] int poll_timeout(std::optional<SteadyTime> deadline);

}  // namespace allot::cli
