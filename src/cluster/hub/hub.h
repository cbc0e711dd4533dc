// All that the controller has towards other hosts, behind its one port.
#pragma once

#include "cluster/hub/reception.h"
#include "cluster/hub/remote_calls.h"
#include "cluster/tunnels.h"

namespace allot::cluster {

class Hub {
 public:
  // Refers to all five. Keeps this host's certificate fresh, and its membership's list of revoked keys.
  Hub(Exchange& exchange, controller::Controller& controller, trust::Authority& authority,
      trust::HostFolder& self, agent::Agent& own_agent);

  // Does nothing if the membership has no address.
  [[nodiscard]] Result<> listen();

  [[nodiscard]] Links& links() { return links_; }
  [[nodiscard]] Desk& desk() { return desk_; }
  [[nodiscard]] Tunnels& tunnels() { return tunnels_; }

 private:
  [[nodiscard]] Result<> check_enrolled(const Visitor& peer) const;
  void accept(const std::string& method, const Visitor& peer, std::unique_ptr<net::Stream> stream);
  void apply_revocations();
  void renew_own_certificate();

  Exchange& exchange_;
  trust::Authority& authority_;
  trust::HostFolder& self_;
  Links links_;
  Desk desk_;
  RemoteCalls calls_;
  Reception reception_;
  Tunnels tunnels_;
  host::Timer renewal_timer_;
};

}  // namespace allot::cluster
