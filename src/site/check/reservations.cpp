// Reservations that are for nobody, never hold, or claim the same nodes at the same time.
#include <fmt/core.h>

#include "model/site/occurrences.h"
#include "site/check/checks.h"

namespace allot::site {
namespace {

void check_alone(const Checking& checking, const Reservation& reservation) {
  Draft& draft = checking.draft;
  const std::string path = "reservations." + reservation.name;
  const auto warn = [&](std::string_view key, std::string_view what, std::string_view fix) {
    draft.findings.warning(draft.place(path + std::string{key}),
                           fmt::format("reservation {} {}", reservation.name, what), fix);
  };
  if (reservation.partition.empty())
    check_are_compute_nodes(checking, reservation.nodes, draft.place(path + ".nodes"));
  if (!next_occurrence(reservation, draft.calendar, reservation.start))
    warn(".weekly", "has none of its weekly hours between its start and its end", "widen one or the other");
  if (!checking.is_whole) return;
  if (reservation.maintenance && !reservation.end && !reservation.weekly)
    warn("", "is maintenance that never ends", "give it an end or a duration");
  if (!reservation.maintenance && reservation.users.empty() && reservation.groups.empty() &&
      reservation.accounts.empty())
    warn("", "is for nobody", "add users, groups or accounts, or maintenance = true");
}

// For each of the reservations, the earlier ones with which it shares a node, and one such node.
std::vector<std::map<std::size_t, std::string_view>> neighbours_of(
    const std::vector<const Reservation*>& list) {
  std::vector<std::map<std::size_t, std::string_view>> neighbours(list.size());
  std::map<std::string_view, std::vector<std::size_t>> holders;
  for (std::size_t index = 0; index < list.size(); ++index) {
    const std::vector<std::size_t>* last = nullptr;
    for (const std::string& node : list[index]->nodes) {
      const std::vector<std::size_t>& earlier = holders[node];
      if (last != nullptr && *last == earlier) continue;  // as for most nodes of a range
      for (const std::size_t other : earlier) neighbours[index].emplace(other, node);
      last = &earlier;
    }
    for (const std::string& node : list[index]->nodes) holders[node].push_back(index);
  }
  return neighbours;
}

}  // namespace

void check_reservations(const Checking& checking) {
  Draft& draft = checking.draft;
  std::vector<const Reservation*> jealous;
  for (const Reservation& reservation : draft.site.reservations) {
    check_alone(checking, reservation);
    if (!reservation.maintenance && !reservation.overlap) jealous.push_back(&reservation);
  }
  const auto neighbours = neighbours_of(jealous);
  for (std::size_t index = 0; index < jealous.size(); ++index) {
    const Reservation& reservation = *jealous[index];
    for (const auto& [other, node] : neighbours[index]) {
      if (!ever_coincide(*jealous[other], reservation, draft.calendar, reservation.start)) continue;
      draft.findings.error(draft.place("reservations." + reservation.name),
                           fmt::format("reservations {} and {} both hold node {} at the same time",
                                       jealous[other]->name, reservation.name, node),
                           "change the nodes or times of one, or give it overlap = true");
      break;
    }
  }
}

}  // namespace allot::site
