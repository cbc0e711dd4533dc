// When a reservation holds and whom it is for, in the forms that `scontrol create reservation` takes.
#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/text/repeats.h"
#include "model/site/occurrences.h"
#include "slurm/export/translation.h"

namespace allot::slurm::exporting {
namespace {

using Names = std::vector<std::string>;

void note(Translation& work, const Reservation& about, Topic topic, const char* key, std::string difference,
          std::string remedy) {
  work.notes.push_back({topic, {"reservations", about.name, key}, std::move(difference), std::move(remedy)});
}

Names members_of(const Translation& work, const Names& groups) {
  Names users;
  for (const auto& [group, members] : work.origin.directory.members) {
    if (core::lists(groups, group)) users.insert(users.end(), members.begin(), members.end());
  }
  return users;
}

// Slurm takes no users beside groups, and wants a job to match the accounts as well as either.
void name_users_only(Translation& work, Reservation& reservation) {
  Names& users = reservation.users;
  const Names of_groups = members_of(work, std::exchange(reservation.groups, {}));
  users.insert(users.end(), of_groups.begin(), of_groups.end());
  const Names accounts = std::exchange(reservation.accounts, {});
  for (const Membership& each : work.site.memberships) {
    if (work.rules.is_within(each.account, accounts) && work.origin.directory.users.contains(each.name))
      users.push_back(each.name);
  }
  drop_repeats(users);
  note(work, reservation, Topic::reservation_users, "users",
       fmt::format(
           "Slurm cannot let a job into reservation {} by any one of users, groups and accounts. It is "
           "for the {} users that those have today, under whichever account they submit.",
           reservation.name, users.size()),
       fmt::format("Add others with `scontrol update ReservationName={} Users+=NAME`.", reservation.name));
}

// Slurm would make no reservation at all.
void note_strangers(Translation& work, const Reservation& reservation) {
  Names strangers;
  for (const std::string& name : reservation.users) {
    if (!work.origin.directory.users.contains(name)) strangers.push_back("user " + name);
  }
  for (const std::string& name : reservation.groups) {
    if (members_of(work, {name}).empty()) strangers.push_back("member of group " + name);
  }
  if (strangers.empty()) return;
  note(work, reservation, Topic::reservation_users, reservation.groups.empty() ? "users" : "groups",
       fmt::format(
           "Slurm refuses a reservation for an unknown user or an empty group, and this host knows no {}.",
           some_of(strangers)),
       fmt::format(
           "If the controller's host does not either, take them out of reservation {} in reservations.sh.",
           reservation.name));
}

void translate_whom(Translation& work, Reservation& reservation) {
  const auto kinds = std::ranges::count(
      std::array{reservation.users.empty(), reservation.groups.empty(), reservation.accounts.empty()}, false);
  if (kinds > 1) name_users_only(work, reservation);
  note_strangers(work, reservation);
  if (reservation.users.empty() && reservation.groups.empty() && reservation.accounts.empty())
    reservation.users = {"root"};
}

// Slurm takes no start in the past, so hours that are under way are passed over.
std::optional<Reservation> from_next_hours(const Translation& work, Reservation reservation) {
  const Instant from = std::max(work.origin.now, std::exchange(reservation.start, Instant{}));
  const Instant last = std::exchange(reservation.end, std::nullopt).value_or(Instant::max());
  auto next = next_occurrence(reservation, work.rules.calendar(), from);
  if (next && next->start < from) next = next_occurrence(reservation, work.rules.calendar(), next->end);
  if (!next || next->start >= last) return std::nullopt;
  reservation.start = next->start;
  return reservation;
}

std::vector<Reservation> by_flag(const Reservation& reservation, WeeklyHours hours) {
  constexpr std::array kDayNames{"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
  const std::uint8_t days = hours.days;
  if (days == kEveryDay || days == kWeekdays || days == kWeekend || std::has_single_bit(days))
    return {reservation};
  std::vector<Reservation> parts;
  for (std::size_t day = 0; day < kDayNames.size(); ++day) {
    hours.days = static_cast<std::uint8_t>(days & (1U << day));
    if (hours.days == 0) continue;
    parts.push_back(reservation);
    parts.back().name += fmt::format("-{}", kDayNames.at(day));
    parts.back().weekly = hours;
  }
  return parts;
}

void add_weekly(Translation& work, const Reservation& reservation, const WeeklyHours& hours) {
  Names names;
  Instant first = Instant::max();
  for (const Reservation& part : by_flag(reservation, hours)) {
    auto next = from_next_hours(work, part);
    if (!next) continue;
    first = std::min(first, next->start);
    names.push_back(next->name);
    work.site.reservations.push_back(std::move(*next));
  }
  if (names.empty()) {
    return note(work, reservation, Topic::reservation_dates, "end",
                fmt::format("Reservation {} is in its last hours, and is left out.", reservation.name),
                "Remove it from the site file.");
  }
  note(work, reservation, Topic::reservation_dates, "weekly",
       fmt::format(
           "Slurm takes no start in the past, so the hours of reservation {} begin at {}.{}",
           reservation.name, clock_text(work, first),
           names.front() == reservation.name ? "" : " It is one for each day: " + some_of(names) + '.'),
       "Run reservations.sh before then, or export again.");
  note(work, reservation, Topic::weekly_hours, "weekly",
       fmt::format(
           "Slurm does not refuse a job that fits no gap between the hours of reservation {}, and such a job "
           "may wait for ever. So may a job of its own users that is longer than its hours.",
           reservation.name),
       "Tell users the longest --time that fits, or make that the partition's MaxTime.");
  if (!reservation.end) return;
  note(work, reservation, Topic::reservation_dates, "end",
       fmt::format("Slurm repeats a reservation for ever, and {} should end at {}.", reservation.name,
                   clock_text(work, *reservation.end)),
       "Delete it then, with `scontrol delete ReservationName=NAME`.");
}

void add_single(Translation& work, Reservation reservation) {
  reservation.start = std::max(reservation.start, work.origin.now);
  if (!reservation.end) {
    note(work, reservation, Topic::reservation_dates, "end",
         fmt::format("Reservation {} has no end, which Slurm takes to mean a year.", reservation.name),
         fmt::format("Extend it in time, with `scontrol update ReservationName={} EndTime=DATE`.",
                     reservation.name));
  }
  work.site.reservations.push_back(std::move(reservation));
}

}  // namespace

void translate_reservations(Translation& work) {
  for (Reservation& each : std::exchange(work.site.reservations, {})) {
    if (each.nodes.empty() || !next_occurrence(each, work.rules.calendar(), work.origin.now)) {
      note(work, each, Topic::reservation_dates, "end",
           fmt::format("Reservation {} {}, and is left out.", each.name,
                       each.nodes.empty() ? "has no compute node" : "is over"),
           "Remove it from the site file.");
      continue;
    }
    translate_whom(work, each);
    if (each.weekly) {
      add_weekly(work, each, *each.weekly);
    } else {
      add_single(work, each);
    }
  }
  // Of two that overlap, Slurm looks for the flag on the one that is made later.
  std::ranges::stable_sort(work.site.reservations, {},
                           [](const Reservation& each) { return each.maintenance || each.overlap; });
}

}  // namespace allot::slurm::exporting
