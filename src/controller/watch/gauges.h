// The part of the metrics that tells how the cluster stands now.
#pragma once

#include "controller/reading/view.h"
#include "wire/links.h"
#include "wire/monitor.h"

namespace allot::controller {

// For one thread.
class Gauges {
 public:
  // Refers to the view, which must outlive it.
  explicit Gauges(View& view) : view_(view) {}

  // All but the release and the diagnostics. The queue is counted the less often the longer it is, so that no
  // number of callers keeps this thread busy.
  [[nodiscard]] wire::monitor::Metrics read(wire::OrderSink& nodes);

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] const ClusterTally& queue();

  View& view_;
  ClusterTally queue_;  // without the nodes
  Clock::time_point queue_expires_;
};

}  // namespace allot::controller
