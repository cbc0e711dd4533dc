// [reservations.NAME].
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"
#include "site/text/moments.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

void read_where(Section& section, Reservation& reservation) {
  Draft& draft = section.draft();
  read_node_list(section, "nodes", reservation.nodes);
  section.read_name("partition", reservation.partition, simple_name, &draft.partitions);
  section.refuse_both("nodes", "partition");
  if (!section.has("partition"))
    section.require("nodes", R"(nodes = "n[01-16]", nodes = "all" or partition = "NAME")");
  const Partition* partition = named(draft.site.partitions, reservation.partition);
  if (partition != nullptr && draft.afford(partition->nodes.size() * sizeof(std::string), section.place()))
    reservation.nodes = partition->nodes;
}

// Returns whether all that the file says of it could be read.
bool read_when(Section& section, Reservation& reservation) {
  const auto at = [&](DayEdge edge) {
    return [&section, edge](std::string_view text) { return moment(text, section.draft().calendar, edge); };
  };
  std::optional<Seconds> length;
  const bool has_start = section.read("start", reservation.start, at(DayEdge::start));
  section.read("end", reservation.end, at(DayEdge::end));
  section.read("duration", length, duration);
  section.read("weekly", reservation.weekly, weekly_hours);
  section.refuse_both("end", "duration");
  if (length && has_start) reservation.end = reservation.start + *length;
  if (length || (reservation.maintenance && !section.has("weekly")))
    section.require("start", "start = 2027-03-31T08:00:00");
  if (reservation.end && *reservation.end <= reservation.start) {
    section.draft().findings.error(section.place(length ? "duration" : "end"),
                                   "the reservation is over when it starts",
                                   "give it an end after its start");
    return false;
  }
  return section.has("start") == has_start && section.has("weekly") == reservation.weekly.has_value() &&
         (section.has("end") || section.has("duration")) == reservation.end.has_value();
}

void read_whom(Section& section, Reservation& reservation) {
  Draft& draft = section.draft();
  section.read_names("users", reservation.users, unix_name);
  section.read_names("groups", reservation.groups, unix_name);
  section.read_names("accounts", reservation.accounts, folded_name, &draft.accounts);
  reservation.automatic = reservation.weekly && !reservation.maintenance;
  section.read("automatic", reservation.automatic, flag);
}

}  // namespace

void read_reservations(Section& top) {
  top.read_named("reservations", simple_name, bounds::kRules, [&](const std::string& name, Section& section) {
    Reservation reservation{.name = name, .line = section.place().line};
    section.read("maintenance", reservation.maintenance, flag);
    read_where(section, reservation);
    const bool is_dated = read_when(section, reservation);
    read_whom(section, reservation);
    section.read("overlap", reservation.overlap, flag);
    if (is_dated) section.draft().site.reservations.push_back(std::move(reservation));
  });
}

}  // namespace allot::site
