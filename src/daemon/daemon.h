// A whole cluster in one process: the controller, this host's agent, and the door between commands and them.
#pragma once

#include <functional>

#include "base/fd.h"
#include "model/cluster.h"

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

// Serves until it is told to stop. `on_ready` is called once commands can connect; an error comes only
// before, or from jobs that it was to cancel and could not.
[[nodiscard]] Result<> run(Settings settings, const std::function<void()>& on_ready);

}  // namespace allot::daemon
