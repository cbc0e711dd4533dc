#include <spdlog/spdlog.h>

#include "base/version.h"
#include "cluster/daemons.h"
#include "cluster/member/call_relay.h"
#include "cluster/porch.h"

namespace allot::cluster {
namespace {

Result<net::Address> own_address(const trust::Membership& membership, const net::Address& controller) {
  if (!membership.address.empty()) return net::Address::parse(membership.address, net::kAgentPort);
  auto number = net::own_number_towards(controller);
  ALLOT_TRY(number);
  return net::Address{std::move(*number), net::kAgentPort};
}

}  // namespace

Result<> run_agent(const daemon::Settings& settings, trust::HostFolder self, const host::Callback& on_ready) {
  const std::string name = self.membership().name;
  const auto controller = net::Address::parse(self.membership().controller, net::kControllerPort);
  ALLOT_TRY(controller);
  const auto address = own_address(self.membership(), *controller);
  ALLOT_TRY(address);
  auto listener = daemon::listen(settings);
  ALLOT_TRY(listener);
  daemon::Door door;
  const auto made = Exchange::make();
  ALLOT_TRY(made);
  Exchange& exchange = **made;

  Uplink uplink{exchange, self, *controller, address->text()};
  const auto agent = start_own_agent(settings, name, uplink);
  ALLOT_TRY(agent);
  CallRelay relay{exchange, uplink};
  Tunnels tunnels{exchange, self, **agent};
  const auto accept = [&](const std::string& method, const Visitor& peer,
                          std::unique_ptr<net::Stream> stream) {
    if (method != net::kAttachMethod)
      return refuse(*stream, peer, "this is the agent of " + name + ", and not a controller");
    tunnels.accept(peer, std::move(stream));
  };
  ALLOT_TRY(exchange.serve(self, *address, accept));
  uplink.start(**agent, [&] {
    relay.link_changed();
    tunnels.close_revoked();
  });

  const auto describe = [&, facts = daemon::facts_of(settings, **agent)] {
    return wire::HostState{wire::HostState::Part::agent, facts, controller->text(), uplink.trouble().why};
  };
  Porch porch{exchange, **agent, tunnels, name, {relay, describe, [&] { door.stop(); }}};
  spdlog::info("allot {} is the agent of {}, on {} and {}", version(), name, settings.socket,
               address->text());
  serve(exchange, door, std::move(*listener), porch, on_ready);
  return {};
}

}  // namespace allot::cluster
