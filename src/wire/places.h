// Where a cluster keeps its state and its socket when nobody says otherwise.
#pragma once

#include <string>

namespace allot::wire {

inline constexpr const char* kSocketVariable = "ALLOT_SOCKET";
inline constexpr const char* kSocketName = "allot.sock";
// Root's cluster, which every user can find.
inline constexpr const char* kSystemSocket = "/run/allot/allot.sock";

struct Places {
  std::string state_dir;
  std::string socket;
};

// The calling user's own cluster: state under the XDG state folder by host name, the socket in the runtime
// folder. Root's is in /var/lib/allot and /run/allot, where its users can reach it, unless root has set
// XDG_STATE_HOME.
[[nodiscard]] Places own_places();

// This host's name, up to the first dot.
[[nodiscard]] std::string short_host_name();

}  // namespace allot::wire
