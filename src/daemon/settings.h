// What `allot` tells a daemon of either kind, and what follows from that alone.
#pragma once

#include "agent/agent.h"

namespace allot::daemon {

struct Settings {
  std::string state_dir;  // these three are absolute paths
  std::string socket;
  std::string supervisor_program;
  std::string link;  // to the socket; may be empty
  ClaimedHardware hardware;
  std::string site_file;          // an absolute path, or empty
  bool only_cancel_jobs = false;  // and then stop
  Fd lifeline;                    // a pipe at whose end every job is killed and the state folder removed

  [[nodiscard]] bool has_real_hardware() const { return !hardware.any() && site_file.empty(); }
};

// This machine, or what it is claimed to be, as a node with no name.
[[nodiscard]] Result<Node> machine_as(const ClaimedHardware& claimed);

[[nodiscard]] agent::Settings agent_settings(const Settings& settings, std::vector<std::string> nodes);
[[nodiscard]] wire::DaemonFacts facts_of(const Settings& settings, const agent::Agent& agent);

// Logs it if a user could change this file or folder of root's daemon. listen() does so for the settings'
// own.
void warn_if_exposed(const std::string& path);

// The socket stays behind when the daemon stops: it tells the commands inside jobs that it is worth waiting.
[[nodiscard]] Result<Fd> listen(const Settings& settings);

}  // namespace allot::daemon
