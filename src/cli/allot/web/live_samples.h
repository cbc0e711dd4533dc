// The samples of running jobs, from their supervisors. A node that does not answer is left out, and holds up
// neither the caller nor the other nodes. Any thread may use it.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include "model/journal.h"

namespace allot::cli::dashboard {

class LiveSamples {
 public:
  // Requires: the job has started, and not ended.
  [[nodiscard]] std::vector<NodeSamples> of(const Job& job);

 private:
  using Answer = std::shared_future<std::optional<NodeSamples>>;

  // Nothing while an earlier question to it is still open.
  [[nodiscard]] std::optional<Answer> ask(RunId run, const std::string& node);

  std::mutex mutex_;
  std::map<std::pair<RunId, std::string>, Answer> open_;
};

}  // namespace allot::cli::dashboard
