#include "slurm/export/export.h"

#include <fmt/core.h>

#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "core/policy/completion.h"
#include "slurm/export/write/files.h"

namespace allot::slurm::exporting {
namespace {

Site completed(const Site& declared) { return core::site_of({.declared = declared}, {}); }

Result<> check_names(const Origin& origin) {
  const auto is_in_host_name = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '.' || c == '_';
  };
  if (origin.controller.empty() || !std::ranges::all_of(origin.controller, is_in_host_name)) {
    return fail(fmt::format("'{}' is not a host's name; give --controller what `hostname -s` prints there",
                            printable(origin.controller)));
  }
  for (const Partition& each : origin.site.partitions) {
    if (equals_ignoring_case(each.name, "default")) {
      return fail(
          fmt::format("Slurm takes a partition named {} for the others' defaults; rename it on line {}",
                      each.name, each.line));
    }
  }
  const auto computes = [](const Node& each) { return each.role == NodeRole::compute; };
  for (const Node& each : origin.site.nodes) {
    if (computes(each) && core::lists_in_any_case({"default", "all"}, each.name))
      return fail(fmt::format("Slurm reserves the node name {}; rename that node", each.name));
  }
  if (std::ranges::none_of(origin.site.nodes, computes))
    return fail("Slurm does not start without a compute node; declare one under [[nodes]]");
  return {};
}

}  // namespace

Enquiry enquiry_for(const Site& declared) {
  const Site site = completed(declared);
  Enquiry enquiry{.everybody = site.accounts.size() == 1 && needs_enforcement(site)};
  for (const Membership& each : site.memberships) {
    if (each.of_group) enquiry.groups.push_back(each.name);
  }
  for (const Reservation& each : site.reservations) {
    enquiry.groups.insert(enquiry.groups.end(), each.groups.begin(), each.groups.end());
    enquiry.users.insert(enquiry.users.end(), each.users.begin(), each.users.end());
    if (each.accounts.empty() || (each.users.empty() && each.groups.empty())) continue;
    // The members of its accounts will be named as its users.
    for (const Membership& member : site.memberships) {
      if (!member.of_group) enquiry.users.push_back(member.name);
    }
  }
  drop_repeats(enquiry.groups);
  drop_repeats(enquiry.users);
  return enquiry;
}

std::string clock_text(const Translation& work, Instant time) {
  const LocalTime local = work.rules.calendar().local(time);
  const auto day = std::chrono::floor<std::chrono::days>(local);
  const std::chrono::year_month_day date{day};
  const std::chrono::hh_mm_ss clock{local - day};
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count());
}

Result<Bundle> export_site(const Origin& origin) {
  ALLOT_TRY(check_names(origin));
  const core::Rules rules{completed(origin.site),
                          Calendar::of(origin.site.time_zone).value_or(Calendar::utc())};
  Translation work{
      .origin = origin, .rules = rules, .site = rules.site(), .enforces = needs_enforcement(rules.site())};
  for (const auto translate : {translate_machines, translate_members, translate_limits, translate_partitions,
                               translate_reservations, translate_settings, note_host_rules}) {
    translate(work);
  }

  const Programs programs = programs_of(work.site);
  Bundle bundle{.files = {{"slurm.conf", slurm_conf(work, programs)},
                          {"gres.conf", gres_conf(work.site)},
                          {"topology.conf", topology_conf(work.site)},
                          {"cgroup.conf", cgroup_conf()},
                          {"sacctmgr.cfg", load_file(work.site)},
                          {"qos.sh", qos_script(work), true},
                          {"reservations.sh", reservation_script(work), true}},
                .steps = steps_of(work, programs),
                .notes = std::move(work.notes)};
  bundle.files.insert(bundle.files.end(), programs.scripts.begin(), programs.scripts.end());
  place_notes(bundle.notes, origin.text);
  return bundle;
}

}  // namespace allot::slurm::exporting
