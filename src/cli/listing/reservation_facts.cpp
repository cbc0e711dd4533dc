#include "cli/listing/reservation_facts.h"

#include <map>

namespace allot::cli {
namespace {

// Slurm's listings have no word for "always".
Window with_both_ends(Window window, Instant cluster_started, Instant now) {
  constexpr std::chrono::days kYear{365};
  if (window.start == Instant{}) window.start = std::chrono::floor<Seconds>(cluster_started);
  if (window.end == Instant::max()) window.end = (window.start + kYear > now ? window.start : now) + kYear;
  return window;
}

}  // namespace

std::vector<ReservationView> reservation_views(const wire::ClusterState& cluster, Instant now) {
  std::map<std::string_view, Window> occurrences;
  for (const wire::ReservationState& state : cluster.reservations)
    occurrences.emplace(state.name, state.occurrence);
  std::vector<ReservationView> views;
  for (const Reservation& reservation : cluster.site.reservations) {
    const auto found = occurrences.find(reservation.name);
    if (found == occurrences.end()) continue;
    views.push_back({&reservation, with_both_ends(found->second, cluster.daemon.started, now),
                     found->second.start <= now});
  }
  return views;
}

}  // namespace allot::cli
