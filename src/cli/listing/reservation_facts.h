// What sinfo and scontrol both say of a reservation, in Slurm's terms.
#pragma once

#include <string_view>
#include <vector>

#include "wire/calls.h"

namespace allot::cli {

// Points into a ClusterState.
struct ReservationView {
  const Reservation* reservation = nullptr;
  // The occurrence under way, or the next. As in Slurm, an endless one shows as a year. One with no start
  // began with the daemon.
  Window window;
  bool active = false;

  [[nodiscard]] Seconds duration() const { return std::chrono::floor<Seconds>(window.end - window.start); }
  [[nodiscard]] std::string_view state() const { return active ? "ACTIVE" : "INACTIVE"; }
};

// In the site's order, without those that are over for good.
[[nodiscard]] std::vector<ReservationView> reservation_views(const wire::ClusterState& cluster, Instant now);

}  // namespace allot::cli
