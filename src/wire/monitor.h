// What call::Monitor asks for dashboards, metrics and sdiag. Each answer has a bounded size, and costs the
// scheduler nothing. Every user may know it.
#pragma once

#include <string>
#include <variant>

#include "model/forecast_record.h"
#include "model/watch/diagnostics.h"
#include "model/watch/overview.h"
#include "model/watch/series.h"
#include "model/watch/tally.h"

namespace allot::wire::monitor {

// Answer: HistorySeries. A node that the site lacks is refused.
struct AskHistory {
  std::string node;  // empty for the whole cluster
  Instant since;

  static void fields(auto& s, auto& f) { f(1, s.node)(2, s.since); }
};

// Answer: Metrics.
struct AskMetrics {};

struct Metrics {
  std::string cluster;
  std::string release;
  ClusterTally tally;  // with a long queue, it may be some seconds old
  HistoryPoint use;    // of the whole cluster
  Diagnostics since_start;
  ForecastAccuracy forecasts;

  static void fields(auto& s, auto& f) {
    f(1, s.cluster)(2, s.release)(3, s.tally)(4, s.use)(5, s.since_start)(6, s.forecasts);
  }
};

// Answer: Diagnosis.
struct AskDiagnosis {
  bool reset = false;  // first; administrators only. Metrics are not affected.

  static void fields(auto& s, auto& f) { f(1, s.reset); }
};

struct Diagnosis {
  Diagnostics since_reset;
  std::uint64_t pending_jobs = 0;
  std::uint64_t running_jobs = 0;

  static void fields(auto& s, auto& f) { f(1, s.since_reset)(2, s.pending_jobs)(3, s.running_jobs); }
};

struct Query {
  std::variant<AskHistory, AskMetrics, AskDiagnosis, overview::Question> body;

  static void fields(auto& s, auto& f) { f(1, s.body); }
};

struct Answer {
  std::variant<HistorySeries, Metrics, Diagnosis, overview::Overview> body;

  static void fields(auto& s, auto& f) { f(1, s.body); }
};

}  // namespace allot::wire::monitor
