// What the core has changed since it was last asked. The store saves a journal whole or not at all.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "model/forecast_record.h"
#include "model/job/step.h"
#include "model/site/amendment.h"
#include "model/standing.h"

namespace allot {

// A line of the audit trail: what happened to a run, and at whose word.
struct Event {
  // Stored by number: add new kinds at the end.
  enum class Kind : std::uint8_t {
    submitted,
    held,
    released,
    updated,
    started,
    suspended,
    resumed,
    stopped,  // its end is decided
    ended,    // its last process has gone, or it never started
    requeued,
  };
  Instant time;
  RunId run;
  Kind kind = Kind::submitted;
  std::optional<UserId> actor;  // absent for the scheduler and the nodes
};

struct StepKey {
  RunId run;
  StepId step{};

  friend auto operator<=>(const StepKey&, const StepKey&) = default;
};

struct NodeSamples {
  std::string node;
  std::vector<Sample> samples;

  static void fields(auto& s, auto& f) { f(1, s.node)(2, s.samples); }
};

// Each record is the latest state of its job, step or node, and replaces the one before.
struct Journal {
  std::vector<Event> events;
  std::map<RunId, JobPtr> jobs;
  std::map<StepKey, Step> steps;
  std::map<std::string, NodeStatus> nodes;
  std::vector<std::pair<RunId, NodeSamples>> samples;
  std::shared_ptr<const SiteSource> site;  // null if it is unchanged
  std::vector<PolicyChange> policy_changes;
  std::map<UserId, Person> people;
  std::map<std::pair<UserId, std::string>, Consumption> consumption;
  std::optional<ForecastRecord> forecasts;

  [[nodiscard]] bool empty() const {
    return events.empty() && jobs.empty() && steps.empty() && nodes.empty() && samples.empty() && !site &&
           policy_changes.empty() && people.empty() && consumption.empty() && !forecasts;
  }
};

}  // namespace allot
