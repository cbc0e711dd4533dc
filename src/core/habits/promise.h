// The predictive policy's view of a waiting job: how much starting it would gain, and how long it would stay.
//
// The order is Smith's rule, gain over cost, softened so that a wrong estimate costs little, and with a
// growing share for the time waited.
#pragma once

#include "core/habits/habits.h"

namespace allot::core {

struct Promise {
  double merit = 0;        // a logarithm
  double cpu_seconds = 0;  // expected
  Seconds stay{0};         // for how long it is planned
  Seconds patience{1};     // it is overdue once it has waited so long

  // From 0 to 1, and never less for a longer wait. It is 1 only when the job is overdue.
  [[nodiscard]] double standing(Millis waited) const;
  // For the first of so many like jobs, of which none runs yet.
  [[nodiscard]] Promise as_trial_for(std::uint64_t jobs) const;
};

// `backlog` is how long the whole cluster would take over the jobs that wait.
[[nodiscard]] Seconds patience_of(const Habits& habits, Seconds backlog);

[[nodiscard]] Promise promise_of(const Job& job, const Estimate& estimate, Seconds patience);

}  // namespace allot::core
