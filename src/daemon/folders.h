// Makes the daemon's folders, and checks that they are safe to use.
#pragma once

#include <string>

#include "base/os/fd.h"

namespace allot::daemon {

// The lock on the state folder, which one daemon at a time can hold. Refuses a network file system.
[[nodiscard]] Result<Fd> claim_state_folder(const std::string& path);

// Listens at `path`, unless another daemon does. Anyone may connect to root's socket, and only its owner to
// another user's.
[[nodiscard]] Result<Fd> claim_socket(const std::string& path);

// Replaces whatever is at `link`.
[[nodiscard]] Result<> link_socket(const std::string& socket, const std::string& link);

}  // namespace allot::daemon
