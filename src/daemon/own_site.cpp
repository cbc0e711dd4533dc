#include "daemon/own_site.h"

#include <spdlog/spdlog.h>

#include "controller/declaration.h"
#include "wire/places.h"

namespace allot::daemon {
namespace {

Site own_site(Node machine, const ClaimedHardware& claimed) {
  Site site{.name = "allot", .partitions = {{.name = "main", .all_nodes = true}}};
  for (std::uint32_t index = 1; index <= claimed.nodes.value_or(1); ++index) {
    machine.name = claimed.any() ? "n" + std::to_string(index) : wire::short_host_name();
    site.nodes.push_back(machine);
  }
  return site;
}

Result<Site> site_of_machine(const ClaimedHardware& claimed) {
  auto machine = machine_as(claimed);
  ALLOT_TRY(machine);
  return controller::as_run_here(own_site(std::move(*machine), claimed));
}

// As with `scontrol reconfigure`, a bad file leaves the old rules in force.
Site read_again(Site stored) {
  auto site = controller::read_rehearsal(stored.file);
  if (!site)
    spdlog::warn("keeping the rules that were last read from the site file:\n{}", site.error().message);
  return site ? std::move(*site) : controller::as_run_here(std::move(stored));
}

}  // namespace

Result<Site> choose_site(Settings& settings, store::Store& store) {
  if (!settings.site_file.empty()) return controller::read_rehearsal(settings.site_file);
  if (settings.hardware.any()) return site_of_machine(settings.hardware);
  auto stored = store.site();
  ALLOT_TRY(stored);
  settings.site_file = stored->declared.file;
  if (!settings.site_file.empty()) return read_again(std::move(stored->declared));
  const auto busy = store.has_unfinished_jobs();
  ALLOT_TRY(busy);
  if (!*busy) return site_of_machine(settings.hardware);
  const auto claimed = store.claimed_hardware();
  ALLOT_TRY(claimed);
  settings.hardware = *claimed;
  return site_of_machine(*claimed);
}

}  // namespace allot::daemon
