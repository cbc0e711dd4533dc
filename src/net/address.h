// Where a daemon listens: "head:6817", "10.0.0.7:6818" or "[fd00::7]:6818".
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/os/fd.h"

namespace allot::net {

inline constexpr std::uint16_t kControllerPort = 6817;
inline constexpr std::uint16_t kAgentPort = 6818;

struct Address {
  std::string host;  // a name or a number
  std::uint16_t port = 0;

  // The port may be left out. Refuses a wildcard, since others must be told where to call.
  [[nodiscard]] static Result<Address> parse(std::string_view text, std::uint16_t usual_port);
  [[nodiscard]] std::string text() const;
};

// The number of this host that the kernel would call `peer` from. It sends nothing, but may look a name up.
[[nodiscard]] Result<std::string> own_number_towards(const Address& peer);

// One socket for each of its numbers that this host has. They do not block.
[[nodiscard]] Result<std::vector<Fd>> listen_on(const Address& address);
// The other end of a connection, by number. Empty if it has gone.
[[nodiscard]] Address peer_address(int socket);

// Says why, if nothing could listen there now.
[[nodiscard]] Result<> check_can_listen(const Address& address);
// Whether only this host can reach it. Debian gives its own name such a number.
[[nodiscard]] bool is_loopback(const Address& address);

}  // namespace allot::net
