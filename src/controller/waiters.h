// Calls that cannot be answered until a job changes. They are not stored: after a restart their callers ask
// again.
#pragma once

#include <map>

#include "controller/replies.h"

namespace allot::controller {

// The calls that need the core.
using Command = std::variant<wire::call::Submit, wire::call::AwaitJob, wire::call::ChangeJobs,
                             wire::call::ChangeNodes, wire::call::CreateStep, wire::call::Shutdown>;

// A call, from its arrival until it is answered.
struct OpenCall {
  Caller caller;
  Command call;
};

class Waiters {
 public:
  void add(JobId job, OpenCall call) {
    const Place place{job, arrivals_++};
    places_.emplace(call.caller.answer.get(), place);
    calls_.emplace(place, std::move(call));
  }

  // Moves those that wait for the job to the end of `woken`, oldest first.
  void wake(JobId job, std::vector<OpenCall>& woken) {
    for (auto next = calls_.lower_bound({job, 0}); next != calls_.end() && next->first.first == job;) {
      places_.erase(next->second.caller.answer.get());
      woken.push_back(std::move(calls_.extract(next++).mapped()));
    }
  }

  // The call whose answer would have gone there, if it is waiting.
  [[nodiscard]] std::optional<OpenCall> remove(const wire::ReplySink* answer) {
    const auto place = places_.extract(answer);
    if (!place) return std::nullopt;
    return std::move(calls_.extract(place.mapped()).mapped());
  }

 private:
  using Place = std::pair<JobId, std::uint64_t>;

  std::map<Place, OpenCall> calls_;
  std::map<const wire::ReplySink*, Place> places_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace allot::controller
