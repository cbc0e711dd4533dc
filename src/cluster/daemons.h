// The two daemons of a cluster of many machines. Each serves until it is told to stop, and gives an error
// only before it calls `on_ready`. Requires: the state folder is claimed.
#pragma once

#include "daemon/settings.h"
#include "host/io/event_loop.h"
#include "trust/host_folder.h"

namespace allot::cluster {

// It has an agent for its own host too, which runs jobs if the site declares that host a compute node.
[[nodiscard]] Result<> run_controller(const daemon::Settings& settings, trust::HostFolder self,
                                      const host::Callback& on_ready);
[[nodiscard]] Result<> run_agent(const daemon::Settings& settings, trust::HostFolder self,
                                 const host::Callback& on_ready);

// What both start with.
[[nodiscard]] inline Result<std::unique_ptr<agent::Agent>> start_own_agent(const daemon::Settings& settings,
                                                                           const std::string& name,
                                                                           wire::ReportSink& controller) {
  auto machine = daemon::machine_as(settings.hardware);
  ALLOT_TRY(machine);
  agent::Settings own = daemon::agent_settings(settings, {name});
  own.hardware = std::move(*machine);
  return agent::Agent::start(std::move(own), controller);
}

}  // namespace allot::cluster
