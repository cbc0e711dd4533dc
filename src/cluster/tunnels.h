// Carries the legs of tethers (host/io/tether.h) between this host and others, on the strength of tickets.
#pragma once

#include <list>

#include "agent/agent.h"
#include "cluster/exchange.h"
#include "daemon/quota.h"
#include "host/io/channel.h"
#include "trust/ticket.h"

namespace allot::cluster {

class Tunnels {
 public:
  // Refers to all three.
  Tunnels(Exchange& exchange, const trust::HostFolder& self, agent::Agent& agent);

  // A command on this host has made the call.
  void open(UserId caller, const wire::call::Tunnel& call, Fd leg);
  // Another host has called net::kAttachMethod.
  void accept(const Visitor& peer, std::unique_ptr<net::Stream> stream);
  // Closes those whose other host is among the membership's revoked keys.
  void close_revoked();

 private:
  struct Tunnel {
    std::unique_ptr<net::Stream> stream;  // null once it has closed, while the leg takes the rest
    std::optional<host::Channel> leg;
    std::string other_host;
    std::string other_key;
    std::optional<UserId> user;  // on this host, who opened it
  };
  using Place = std::list<Tunnel>::iterator;

  [[nodiscard]] Result<trust::Ticket> check_ticket(const std::string& sealed, const std::string& from) const;
  [[nodiscard]] bool is_revoked(const std::string& key) const;
  [[nodiscard]] Result<> admit(Place tunnel, const std::string& message);
  void splice(Place tunnel, Fd leg);
  void hear_leg(Place tunnel);
  void lose_stream(Place tunnel, const net::Closure& closure);
  void close(Place tunnel);

  Exchange& exchange_;
  const trust::HostFolder& self_;
  agent::Agent& agent_;
  daemon::Quota quota_;
  std::list<Tunnel> tunnels_;
};

}  // namespace allot::cluster
