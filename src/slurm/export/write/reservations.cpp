// The commands that make the reservations.
#include "base/text/hostlist.h"
#include "base/text/shell.h"
#include "slurm/export/write/files.h"
#include "slurm/export/write/settings.h"

namespace allot::slurm::exporting {
namespace {

std::vector<std::string> flags_of(const Reservation& reservation) {
  std::vector<std::string> flags;
  if (reservation.maintenance) flags.emplace_back("MAINT");
  if (reservation.weekly) {
    const std::uint8_t days = reservation.weekly->days;
    const char* part_of_week = days == kWeekdays ? "WEEKDAY" : days == kWeekend ? "WEEKEND" : "WEEKLY";
    flags.emplace_back(days == kEveryDay ? "DAILY" : part_of_week);
  }
  if (reservation.automatic) flags.emplace_back("MAGNETIC");
  if (reservation.overlap) flags.emplace_back("OVERLAP");
  flags.emplace_back("IGNORE_JOBS");  // a declared reservation is made whatever is running
  return flags;
}

Seconds length_of(const WeeklyHours& hours) {
  return hours.until - hours.from + (hours.until <= hours.from ? std::chrono::days{1} : Seconds{0});
}

Settings settings_of(const Translation& work, const Reservation& reservation) {
  Settings settings;
  settings.text("ReservationName", reservation.name);
  settings.text("StartTime",
                reservation.start == work.origin.now ? "now" : clock_text(work, reservation.start));
  if (reservation.weekly) {
    settings.time("Duration", length_of(*reservation.weekly));
  } else if (reservation.end) {
    settings.text("EndTime", clock_text(work, *reservation.end));
  } else {
    settings.text("Duration", "UNLIMITED");
  }
  settings.text("PartitionName", reservation.partition);
  const bool everywhere = reservation.partition.empty() && reservation.nodes.size() == work.site.nodes.size();
  settings.text("Nodes", everywhere ? "ALL" : compress_hostlist(reservation.nodes));
  settings.list("Users", reservation.users);
  settings.list("Groups", reservation.groups);
  settings.list("Accounts", reservation.accounts);
  settings.list("Flags", flags_of(reservation));
  return settings;
}

}  // namespace

std::string reservation_script(const Translation& work) {
  std::string text = "#!/bin/sh\n";
  if (work.site.reservations.empty()) return text + comment("The site has no reservations.");
  text +=
      comment("The reservations. Run this once the accounts are loaded, and before any of its start times.");
  text += "set -e\n";
  if (!work.site.time_zone.empty()) text += "export TZ=" + shell_word(work.site.time_zone) + '\n';
  for (const Reservation& each : work.site.reservations)
    text += command_line("scontrol create reservation", settings_of(work, each));
  return text;
}

}  // namespace allot::slurm::exporting
