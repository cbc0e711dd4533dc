// Where and when reservations let one job run.
#pragma once

#include "core/plan/ground.h"

namespace allot::core {

// Refers to both arguments, which must outlive it.
class Fences {
 public:
  Fences(const Ground& ground, const Terms& terms) : ground_(ground), terms_(terms) {}

  // The reservations for others that a stay would touch. It must end before they begin, not as they do.
  [[nodiscard]] std::vector<const Reservation*> met(Instant start, std::optional<Minutes> limit) const;
  // The first of them that has the node, or null.
  [[nodiscard]] const Reservation* over(NodeIndex node, const std::vector<const Reservation*>& met) const;
  // How long the job may stay in its own reservation from `start`. Nothing if that is closed then.
  // Requires: it has one.
  [[nodiscard]] std::optional<Minutes> time_left(Instant start) const;

  // Appends the moments soon after `after`, and after each reservation that does not recur, at which a fence
  // falls.
  void append_openings(Instant after, std::vector<Instant>& moments) const;

  // Why a job waits that `reservation` keeps out.
  [[nodiscard]] Rejection wait_for(const Reservation& reservation, Instant now) const;

  // The longest that the hours which come round for ever leave the node to this job in a week with no clock
  // change, and one of the reservations to blame. Nothing if the node has no such hours.
  [[nodiscard]] std::optional<std::pair<Minutes, const Reservation*>> longest_gap(NodeIndex node) const;

 private:
  [[nodiscard]] std::optional<Window> next(const Reservation& reservation, Instant time) const;

  const Ground& ground_;
  const Terms& terms_;
};

// When some reservation next begins or ends.
[[nodiscard]] std::optional<Instant> next_boundary(const Rules& rules, Instant now);

}  // namespace allot::core
