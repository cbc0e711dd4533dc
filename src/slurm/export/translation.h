// A site on its way to Slurm. translate/ rewrites it with only the rules that Slurm has, and write/ spells
// those.
#pragma once

#include "core/policy/rules.h"
#include "slurm/export/export.h"

namespace allot::slurm::exporting {

// Slurm has one kind for the whole cluster.
enum class Preemption : std::uint8_t { none, by_qos, by_partition };

struct Translation {
  const Origin& origin;
  const core::Rules& rules;  // of the site as allot would run it
  Site site;                 // at first the same
  Notes notes;
  bool enforces = false;  // only users with an association can submit, and limits hold
  Preemption preemption = Preemption::none;
};

// Slurm enforces no limit or QOS without also requiring an association of every user.
// Requires: the site is complete.
[[nodiscard]] bool needs_enforcement(const Site& site);

// Each needs those above it to have run.

// Leaves only compute nodes, each GPU with a device file, and switches in the shape that Slurm requires.
void translate_machines(Translation& work);
// Leaves only memberships of users, none with an end, and in `users` each of those with a default account.
// The QOS that an account or a member may use are stated wherever Slurm would not inherit the same.
void translate_members(Translation& work);
// Turns blocks, exceptions, licences' accounts and an account's resources for each user into plain limits.
void translate_limits(Translation& work);
// Leaves each partition with no two keys that exclude each other, and chooses the kind of preemption.
void translate_partitions(Translation& work);
// Leaves none that is over, and only hours that one flag repeats. One that has begun starts at `origin.now`,
// or with its next hours. Each is for users, or groups, or accounts.
void translate_reservations(Translation& work);
// Brings values within Slurm's ranges, and notes the settings that it has no key for.
void translate_settings(Translation& work);
// None is carried over, since each is an add-on to Slurm that the site must choose and install.
void note_host_rules(Translation& work);

// "2030-03-04T08:00:00", by the site's clock.
[[nodiscard]] std::string clock_text(const Translation& work, Instant time);

// The days of WeeklyHours that Slurm has a flag for, besides any single one.
inline constexpr std::uint8_t kEveryDay = 0x7f;
inline constexpr std::uint8_t kWeekdays = 0x1f;
inline constexpr std::uint8_t kWeekend = 0x60;

}  // namespace allot::slurm::exporting
