#include "cli/listing/reservation_facts.h"

#include <map>

namespace allot::cli {
namespace {

Window with_an_end(Window window, Instant now) {
  constexpr std::chrono::days kYear{365};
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
    views.push_back({&reservation, with_an_end(found->second, now), found->second.start <= now});
  }
  return views;
}

}  // namespace allot::cli
