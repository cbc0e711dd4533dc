// The controller's word that a user on one host may talk to a run's supervisor on another. Both agents check
// it, so it works while the controller is away. It is of no use once the run has gone.
#pragma once

#include "base/ids.h"
#include "trust/crypto.h"

namespace allot::trust {

struct Ticket {
  RunId run;
  UserId user{};
  std::string from;  // the host that the user is on
  std::string node;
  std::string address;  // the node's agent's. It is signed too, or a user could make an agent call anywhere.
  std::string key;      // the node's, by which the ticket is revoked with it

  static void fields(auto& s, auto& f) {
    f(1, s.run)(2, s.user)(3, s.from)(4, s.node)(5, s.address)(6, s.key);
  }
};

[[nodiscard]] std::string seal_ticket(const Ticket& ticket, const PrivateKey& authority);
[[nodiscard]] Result<Ticket> open_ticket(std::string_view sealed, const PublicKey& authority);

}  // namespace allot::trust
