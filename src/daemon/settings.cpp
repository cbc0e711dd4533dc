#include "daemon/settings.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "agent/gpus.h"
#include "base/version.h"
#include "daemon/folders.h"
#include "host/exposure.h"
#include "wire/places.h"

namespace allot::daemon {

Result<Node> machine_as(const ClaimedHardware& claimed) {
  auto machine = agent::detect_hardware();
  ALLOT_TRY(machine);
  if (!claimed.any()) agent::add_detected_gpus(*machine);
  if (claimed.cpus) {
    machine->sockets = machine->threads_per_core = 1;
    machine->cores_per_socket = *claimed.cpus;
  }
  machine->memory_mib = claimed.memory_mib.value_or(machine->memory_mib);
  return machine;
}

agent::Settings agent_settings(const Settings& settings, std::vector<std::string> nodes) {
  return {.spool_dir = settings.state_dir + "/spool",
          .supervisor_program = settings.supervisor_program,
          .socket = settings.socket,
          .nodes = std::move(nodes),
          .real_hardware = settings.has_real_hardware()};
}

wire::DaemonFacts facts_of(const Settings& settings, const agent::Agent& agent) {
  return {.version = std::string{version()},
          .host = wire::short_host_name(),
          .pid = static_cast<std::uint32_t>(::getpid()),
          .started = wall_clock(),
          .state_dir = settings.state_dir,
          .socket = settings.socket,
          .containment = agent.containment(),
          .binds_cpus = settings.has_real_hardware()};
}

void warn_if_exposed(const std::string& path) {
  if (const auto exposure = host::exposure_of(path)) spdlog::warn("{}", *exposure);
}

Result<Fd> listen(const Settings& settings) {
  auto listener = claim_socket(settings.socket);
  ALLOT_TRY(listener);
  for (const std::string& path : {settings.state_dir, settings.site_file, settings.supervisor_program})
    warn_if_exposed(path);
  if (settings.link.empty()) return listener;
  if (const auto linked = link_socket(settings.socket, settings.link); !linked) {
    spdlog::warn("the socket gets no link in the runtime folder: {}", linked.error().message);
  }
  return listener;
}

}  // namespace allot::daemon
