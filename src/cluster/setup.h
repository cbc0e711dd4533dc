// What `allot init` and `allot join` do to a state folder. Requires: it is claimed, so no daemon runs there.
// An option that is empty leaves what the folder has, or gives the default.
#pragma once

#include <optional>

#include "daemon/settings.h"

namespace allot::cluster {

struct SetupOptions {
  std::string name;
  std::string listen;
  std::string controller;  // these two are for joining
  std::string token;
  std::optional<Seconds> certificate_life;
};

[[nodiscard]] bool is_controller(const std::string& state_dir);

// On a folder that is a controller's already, keeps all that it has, and makes this host the one in charge.
[[nodiscard]] Result<> init(const daemon::Settings& settings, const SetupOptions& options);

// With no token, only changes where a host that has joined finds the controller or listens.
[[nodiscard]] Result<> join(const daemon::Settings& settings, const SetupOptions& options);

}  // namespace allot::cluster
