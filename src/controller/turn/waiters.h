// Calls that cannot be answered until a job changes. They are not stored: after a restart their callers ask
// again.
//
// Calls that ask the same of one job stand in a line, and while its first must wait the others are not tried.
// So the end of a step costs as little with ten thousand sruns waiting as with one.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "controller/replies.h"

namespace allot::controller {

// A Reconfigure, once the file has been read.
struct Redeclare {
  Site site;
};

// The calls that need the core.
using Command =
    std::variant<wire::call::Submit, wire::call::AwaitJob, wire::call::ChangeJobs, wire::call::ChangeNodes,
                 wire::call::CreateStep, wire::call::Shutdown, wire::call::Amend, Redeclare>;

// A call, from its arrival until it is answered.
struct OpenCall {
  Caller caller;
  Command call;
};

class Waiters {
 public:
  // Requires: the call is an AwaitJob or a CreateStep.
  void add(JobId job, OpenCall call);

  // The job has changed, so its calls are due to be tried again.
  void touch(JobId job);
  [[nodiscard]] bool any_due() const { return !touched_.empty(); }
  // Offers those calls to `take`, oldest first. It returns true if it has taken one, and must not add any.
  void retry(const std::function<bool(OpenCall&)>& take);

  // The call whose answer would have gone there, if it is waiting.
  [[nodiscard]] std::optional<OpenCall> remove(const wire::ReplySink* answer);

 private:
  using Wish = std::variant<wire::call::AwaitJob::Until, StepRequest>;
  using Line = std::map<std::uint64_t, OpenCall>;  // by arrival
  using Lines = std::map<std::pair<JobId, Wish>, Line>;

  [[nodiscard]] static Wish wish_of(const Command& call);
  [[nodiscard]] Lines::iterator first_line_of(JobId job) { return lines_.lower_bound({job, Wish{}}); }

  Lines lines_;  // none is empty
  std::map<const wire::ReplySink*, std::pair<Lines::iterator, std::uint64_t>> places_;
  std::set<JobId> touched_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace allot::controller
