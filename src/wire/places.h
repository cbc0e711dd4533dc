// Where a cluster keeps its state and its socket when nobody says otherwise.
#pragma once

#include <string>

namespace allot::wire {

inline constexpr const char* kSocketVariable = "ALLOT_SOCKET";
inline constexpr const char* kSocketName = "allot.sock";
inline constexpr const char* kStoreName = "allot.db";
// In the state folder: the first is on every host of a cluster of many machines, the second on its
// controller.
inline constexpr const char* kHostFolder = "host";
inline constexpr const char* kAuthorityFolder = "authority";
// Root's cluster, which every user can find.
inline constexpr const char* kSystemSocket = "/run/allot/allot.sock";

struct Places {
  std::string state_dir;
  std::string socket;
  std::string link;  // another way to the socket; may be empty
};

// The calling user's own cluster: state and socket under the XDG state folder by host name, and a link in the
// runtime folder, which goes at the last logout and so cannot be the only way in. Root's is in /var/lib/allot
// and /run/allot, where its users can reach it, unless root has set XDG_STATE_HOME.
[[nodiscard]] Places own_places();

// This host's name, up to the first dot.
[[nodiscard]] std::string short_host_name();

}  // namespace allot::wire
