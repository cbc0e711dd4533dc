// What call::Monitor asks for dashboards, metrics and sdiag. Each answer has a bounded size, and costs the
// scheduler nothing. Every user may know it.
#pragma once

#include <string>
#include <variant>

#include "model/watch/series.h"

namespace allot::wire::monitor {

// Answer: HistorySeries.
struct AskHistory {
  std::string node;  // empty for the whole cluster
  Instant since;

  static void fields(auto& s, auto& f) { f(1, s.node)(2, s.since); }
};

struct Query {
  std::variant<AskHistory> body;

  static void fields(auto& s, auto& f) { f(1, s.body); }
};

struct Answer {
  std::variant<HistorySeries> body;

  static void fields(auto& s, auto& f) { f(1, s.body); }
};

}  // namespace allot::wire::monitor
