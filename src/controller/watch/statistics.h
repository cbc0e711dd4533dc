// Counts what the controller does, for sdiag and the metrics. Any thread may use it, and none holds it for
// longer than a copy of the counts takes.
#pragma once

#include <mutex>

#include "model/journal.h"
#include "model/watch/diagnostics.h"
#include "wire/links.h"

namespace allot::controller {

class Stopwatch {
 public:
  [[nodiscard]] double elapsed_s() const { return in_seconds(Clock::now() - begun_); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point begun_ = Clock::now();
};

class Statistics : public std::enable_shared_from_this<Statistics> {
 public:
  explicit Statistics(Instant now);

  void note_turn(double seconds);
  void note_commit(const Journal& journal, double seconds);
  void note_failed_commit();
  // Gives the sink to answer the call through. A call that waits by design keeps its own sink, by which its
  // hanging up is known, and counts as taking no time. Requires: a shared_ptr owns this.
  [[nodiscard]] std::shared_ptr<wire::ReplySink> note_call(UserId caller, const wire::Call& call,
                                                           std::shared_ptr<wire::ReplySink> answer);

  // Without the users.
  [[nodiscard]] Diagnostics since_start() const;
  [[nodiscard]] Diagnostics since_reset() const;
  void reset(Instant now);

 private:
  class TimedAnswer;

  void note_answer(UserId caller, std::size_t kind, double seconds);

  mutable std::mutex mutex_;
  Diagnostics since_start_;
  Diagnostics since_reset_;
};

}  // namespace allot::controller
