#include "cli/scontrol/site/reservation_edit.h"

#include <fmt/core.h>

#include <cstdlib>
#include <ctime>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "cli/listing/partition_facts.h"

namespace allot::cli::scontrol {
namespace {

constexpr std::uint8_t kWeekdays = 0b001'1111;
constexpr std::uint8_t kWeekend = 0b110'0000;
constexpr Seconds kDay = std::chrono::days{1};
// How late Slurm takes a start time: a script may have worked it out a while ago.
constexpr Minutes kLateStart{10};

tl::unexpected<Error> bad_time(const std::string& advice) {
  return fail("Invalid time specified\n" + advice);
}

void use_time_zone(const char* zone) {
  if (zone == nullptr) {
    ::unsetenv("TZ");
  } else {
    ::setenv("TZ", zone, 1);
  }
  ::tzset();
}

// By the C library, since the time zone library would slow the start of every command.
std::tm on_site_clock(Instant time, const std::string& zone) {
  const char* current = std::getenv("TZ");
  const auto own = current == nullptr ? std::nullopt : std::optional<std::string>{current};
  use_time_zone(zone.empty() ? nullptr : zone.c_str());
  const std::time_t seconds = unix_seconds(time);
  std::tm calendar{};
  ::localtime_r(&seconds, &calendar);
  use_time_zone(own ? own->c_str() : nullptr);
  return calendar;
}

// A reservation's times as Slurm has them: one occurrence, and how it comes round.
struct Timing {
  Instant start;
  std::optional<Millis> length;  // absent if it never ends
  Repeat repeat = Repeat::never;
};

Timing timing_of(const Reservation& reservation, Window occurrence) {
  Timing timing{.start = occurrence.start, .repeat = repeat_of(reservation)};
  if (const auto& hours = reservation.weekly) {
    // Not the occurrence's, which a clock change may have made longer or shorter.
    timing.length = hours->until - hours->from + (hours->until <= hours->from ? kDay : Seconds{0});
  } else if (reservation.end) {
    timing.length = *reservation.end - occurrence.start;
  }
  return timing;
}

WeeklyHours weekly_hours(const Timing& timing, const std::string& zone) {
  const std::tm clock = on_site_clock(timing.start, zone);
  WeeklyHours hours{.from =
                        std::chrono::hours{clock.tm_hour} + Minutes{clock.tm_min} + Seconds{clock.tm_sec}};
  hours.until = hours.from + std::chrono::ceil<Seconds>(*timing.length);
  if (hours.until > kDay) hours.until -= kDay;
  switch (timing.repeat) {
    case Repeat::weekday: hours.days = kWeekdays; break;
    case Repeat::weekend: hours.days = kWeekend; break;
    case Repeat::weekly: hours.days = static_cast<std::uint8_t>(1U << (clock.tm_wday + 6) % 7); break;
    case Repeat::daily:
    case Repeat::never: hours.days = kWeekdays | kWeekend;
  }
  return hours;
}

Result<Timing> edited_timing(Timing timing, const ReservationEdit& edit, Instant now) {
  if (edit.start && *edit.start != timing.start && *edit.start < now - kLateStart)
    return bad_time(
        fmt::format("the start, {}, is in the past; give StartTime=now", format_instant(*edit.start)));
  timing.start = edit.start.value_or(timing.start);
  if (edit.end) {
    timing.length = *edit.end - timing.start;
  } else if (edit.duration && !edit.duration->relative) {
    timing.length = edit.duration->amount;
  } else if (edit.duration) {
    if (!timing.length) return bad_time("it has no end to move; give an EndTime or a whole Duration");
    *timing.length += *edit.duration->amount;
  }
  if (std::count(edit.dropped_repeats.begin(), edit.dropped_repeats.end(), timing.repeat) != 0)
    timing.repeat = Repeat::never;
  timing.repeat = edit.repeat.value_or(timing.repeat);
  return timing;
}

Result<> set_times(Reservation& reservation, const Timing& before, const ReservationEdit& edit,
                   const Site& site, Instant now) {
  if (!edit.start && !edit.end && !edit.duration && !edit.repeat && edit.dropped_repeats.empty()) return {};
  const auto timing = edited_timing(before, edit, now);
  ALLOT_TRY(timing);
  if (timing->length && *timing->length <= Millis{0}) return bad_time("it must end after it starts");
  reservation.start = timing->start;
  reservation.end.reset();
  reservation.weekly.reset();
  if (timing->repeat != Repeat::never) {
    if (!timing->length || *timing->length > kDay) {
      return bad_time(fmt::format("a {} reservation lasts at most 24 hours; make one for each day",
                                  flag_name(timing->repeat)));
    }
    reservation.weekly = weekly_hours(*timing, site.time_zone);
  } else if (timing->length) {
    reservation.end = timing->start + *timing->length;
    if (*reservation.end < now - kLateStart) return bad_time("it would be over already");
  }
  return {};
}

// Fewer are taken from those that it has. For more, or from another partition, the cluster chooses afresh.
void set_node_count(Reservation& reservation, std::uint32_t count, const ReservationEdit& edit,
                    const Site& site) {
  if (count <= reservation.nodes.size() && !edit.partition) return reservation.nodes.resize(count);
  reservation.nodes.clear();
  reservation.node_count = count;
  const Partition* usual = default_partition(site);
  if (reservation.partition.empty() && usual != nullptr) reservation.partition = usual->name;
}

Result<> set_nodes(Reservation& reservation, const ReservationEdit& edit, const Site& site) {
  const Partition* partition = edit.partition ? named(site.partitions, *edit.partition) : nullptr;
  if (partition == nullptr && !edit.partition.value_or("").empty())
    return fail("Invalid partition name specified\nsinfo lists the partitions");
  if (edit.partition || edit.nodes || edit.all_nodes) reservation.partition = edit.partition.value_or("");
  if (edit.nodes) {
    edit.nodes->apply_to(reservation.nodes);
  } else if (edit.node_count) {
    set_node_count(reservation, *edit.node_count, edit, site);
    return {};
  } else if (partition != nullptr) {
    reservation.nodes = partition->nodes;
  } else if (edit.all_nodes) {
    reservation.nodes = compute_nodes(site);
  }
  return reservation.nodes.empty() ? fail("Invalid node name specified\nit would have no nodes") : Result<>{};
}

// The site goes by names, and a command may give a number.
template <auto kFind, auto kName>
Result<> set_people(std::vector<std::string>& names, std::optional<ListEdit> edit, std::string_view kind) {
  if (!edit) return {};
  for (std::string& name : edit->added) {
    const auto id = kFind(name);
    if (!id) return fail(fmt::format("Invalid {0} id\nthere is no {0} {1}", kind, printable(name)));
    name = kName(*id);
  }
  for (std::string& name : edit->removed) {
    if (const auto id = kFind(name)) name = kName(*id);
  }
  edit->apply_to(names);
  return {};
}

Result<Reservation> apply_edit(Reservation reservation, const Timing& timing, const ReservationEdit& edit,
                               const Site& site, Instant now) {
  ALLOT_TRY(set_times(reservation, timing, edit, site, now));
  ALLOT_TRY(set_nodes(reservation, edit, site));
  ALLOT_TRY((set_people<find_user, user_name>(reservation.users, edit.users, "user")));
  ALLOT_TRY((set_people<find_group, group_name>(reservation.groups, edit.groups, "group")));
  if (edit.accounts) edit.accounts->apply_to(reservation.accounts);
  const bool is_for_nobody =
      reservation.users.empty() && reservation.groups.empty() && reservation.accounts.empty();
  if (is_for_nobody && (edit.users || edit.groups || edit.accounts))
    return fail("Reservation request lacks users, groups or accounts");
  for (const auto& [flag, on] : edit.flags) reservation.*flag = on;
  return reservation;
}

// Slurm numbers reservations as they are made. This is the next number, as far as those that remain tell.
std::string generated_name(const Reservation& reservation, const Site& site) {
  std::uint64_t last = site.reservations.size();
  for (const Reservation& other : site.reservations) {
    const std::size_t mark = other.name.rfind('_');
    if (mark == std::string::npos) continue;
    last =
        std::max<std::uint64_t>(last, parse_u32(std::string_view(other.name).substr(mark + 1)).value_or(0));
  }
  const auto& people = reservation.users.empty() ? reservation.groups : reservation.users;
  const std::string& first = (reservation.accounts.empty() ? people : reservation.accounts).front();
  while (named(site.reservations, fmt::format("{}_{}", first, last + 1)) != nullptr) ++last;
  return fmt::format("{}_{}", first, last + 1);
}

}  // namespace

Result<Reservation> new_reservation(const std::string& name, const ReservationEdit& edit, const Site& site,
                                    Instant now) {
  if (named(site.reservations, name) != nullptr) return fail("Duplicate reservation name");
  auto reservation = apply_edit({.name = name}, {.start = now}, edit, site, now);
  ALLOT_TRY(reservation);
  if (reservation->end && *reservation->end <= now) return bad_time("it would be over already");
  if (name.empty()) reservation->name = generated_name(*reservation, site);
  return reservation;
}

Result<Reservation> edited_reservation(const std::string& name, const ReservationEdit& edit,
                                       const wire::ClusterState& cluster, Instant now) {
  const Reservation* reservation = named(cluster.site.reservations, name);
  const wire::ReservationState* state = named(cluster.reservations, name);
  if (reservation == nullptr || state == nullptr) return fail("Requested reservation is invalid");
  const Window occurrence = state->occurrence;
  if (edit.start && *edit.start != occurrence.start && occurrence.start <= now)
    return fail("Reservation already started");
  return apply_edit(*reservation, timing_of(*reservation, occurrence), edit, cluster.site, now);
}

Repeat repeat_of(const Reservation& reservation) {
  if (!reservation.weekly) return Repeat::never;
  switch (reservation.weekly->days) {
    case kWeekdays | kWeekend: return Repeat::daily;
    case kWeekdays: return Repeat::weekday;
    case kWeekend: return Repeat::weekend;
    default: return Repeat::weekly;
  }
}

}  // namespace allot::cli::scontrol
