// Keeps the store's history within the site's `keep_history`, a slice at a time between the scheduler's
// turns.
//
// It takes at most a fifth of the scheduler's time. A fault is logged, and the next round tries again.
#pragma once

#include "core/core.h"
#include "store/upkeep/pruner.h"

namespace allot::controller {

class Retention {
 public:
  // Refers to the store, which must outlive it.
  explicit Retention(store::Store& store) : store_(&store) {}

  // Does a slice if one is due. Requires: the store has all that the core has done.
  void tend(Instant now, const core::Core& core);
  // Nothing if the site keeps its history for ever.
  [[nodiscard]] std::optional<Instant> next_due() const { return keep_ ? std::optional{due_} : std::nullopt; }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] Result<> begin_round(Instant now, Seconds keep);
  [[nodiscard]] Result<> prune(Instant now, Seconds keep, const core::Core& core);

  store::Store* store_;
  std::optional<Seconds> keep_ = Seconds{0};  // as last seen; no site has this value
  Instant due_;
  std::optional<store::Pruner> round_;
  Clock::time_point round_began_ = Clock::now();
  bool doubts_clock_ = false;  // these two: so that each is logged once
  std::string trouble_;
};

}  // namespace allot::controller
