#include "daemon/own_site.h"

#include <unistd.h>

#include "wire/places.h"

namespace allot::daemon {

Result<ClaimedHardware> hardware_to_claim(store::Store& store, const ClaimedHardware& asked) {
  if (asked.any()) return asked;
  const auto busy = store.has_unfinished_jobs();
  ALLOT_TRY(busy);
  return *busy ? store.claimed_hardware() : asked;
}

Site own_site(Node machine, const ClaimedHardware& claimed) {
  if (claimed.cpus) {
    machine.sockets = machine.threads_per_core = 1;
    machine.cores_per_socket = *claimed.cpus;
  }
  machine.memory_mib = claimed.memory_mib.value_or(machine.memory_mib);

  Site site{.name = "allot", .administrator = UserId{::geteuid()}};
  Partition main{
      .name = "main",
      .default_memory_per_cpu_mib = std::max<std::uint64_t>(1, machine.memory_mib / machine.cpus())};
  for (std::uint32_t index = 1; index <= claimed.nodes.value_or(1); ++index) {
    machine.name = claimed.any() ? "n" + std::to_string(index) : wire::short_host_name();
    main.nodes.push_back(machine.name);
    site.nodes.push_back(machine);
  }
  site.partitions.push_back(std::move(main));
  return site;
}

Result<> keep_busy_nodes(Site& site, store::Store& store) {
  const auto known = store.nodes();
  ALLOT_TRY(known);
  std::set<std::string> gone;
  for (const NodeStatus& status : *known) gone.insert(status.name);
  for (const Node& node : site.nodes) gone.erase(node.name);
  if (gone.empty()) return {};
  const auto busy = store.busy_nodes();
  ALLOT_TRY(busy);
  Node former = site.nodes.front();
  for (const std::string& name : *busy) {
    former.name = name;
    if (gone.contains(name)) site.nodes.push_back(former);
  }
  return {};
}

}  // namespace allot::daemon
