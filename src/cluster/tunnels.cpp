#include "cluster/tunnels.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>

#include "host/io/tether.h"
#include "net/messages.h"
#include "net/refusals.h"

namespace allot::cluster {
namespace {

// A tether's window keeps it far below this, so neither side of a tunnel needs to be paused.
constexpr std::size_t kBacklogBytes = 4 << 20;

// The message is far smaller than an empty socket's buffer.
void tell(const Fd& leg, const std::string& frame) { host::send_passing(leg.get(), frame, {}, MSG_DONTWAIT); }

}  // namespace

Tunnels::Tunnels(Exchange& exchange, const trust::HostFolder& self, agent::Agent& agent)
    : exchange_(exchange), self_(self), agent_(agent), quota_(daemon::connections_per_user()) {}

Result<trust::Ticket> Tunnels::check_ticket(const std::string& sealed, const std::string& from) const {
  auto ticket = trust::open_ticket(sealed, self_.authority().key());
  if (ticket && ticket->from != from) return fail("the ticket is for use on another host");
  return ticket;
}

bool Tunnels::is_revoked(const std::string& key) const {
  const auto& revoked = self_.membership().revoked_keys;
  return std::find(revoked.begin(), revoked.end(), key) != revoked.end();
}

void Tunnels::open(UserId caller, const wire::call::Tunnel& call, Fd leg) {
  tell(leg, wire::to_frame(wire::Reply{wire::Done{}}));
  const auto ticket = check_ticket(call.ticket, self_.membership().name);
  if (!ticket) return tell(leg, host::severing_frame(ticket.error().message));
  if (ticket->user != caller) return tell(leg, host::severing_frame("the ticket is another user's"));
  if (is_revoked(ticket->key)) return;  // the command then asks the controller for another
  auto address = net::Address::parse(ticket->address, net::kAgentPort);
  if (!address) return tell(leg, host::severing_frame(address.error().message));
  if (!quota_.take(caller, 1))
    return tell(leg,
                host::severing_frame(fmt::format("you have {} streams to nodes already", quota_.each())));

  auto stream =
      exchange_.network->call(callee_for(self_, std::move(*address), trust::tls_name_of(ticket->node)),
                              net::kAttachMethod, net::encode(wire::Request{.call = call}));
  const auto tunnel = tunnels_.emplace(tunnels_.end());
  tunnel->stream = std::move(stream);
  tunnel->other_host = ticket->node + " at " + ticket->address;
  tunnel->other_key = ticket->key;
  tunnel->user = caller;
  splice(tunnel, std::move(leg));
}

void Tunnels::accept(const Visitor& peer, std::unique_ptr<net::Stream> stream) {
  if (peer.key.empty()) return refuse(*stream, peer, kNoCertificate);
  if (is_revoked(peer.key)) return refuse(*stream, peer, "its certificate has been revoked");
  const auto tunnel = tunnels_.emplace(tunnels_.end());
  tunnel->stream = std::move(stream);
  tunnel->other_host = peer.name;
  tunnel->other_key = peer.key;
  const auto hear_first = [this, tunnel, peer](const std::string& message) {
    const auto admitted = admit(tunnel, message);
    if (admitted) return;
    refuse(*tunnel->stream, peer, admitted.error().message);
    close(tunnel);
  };
  tunnel->stream->listen({hear_first, [this, tunnel](const net::Closure& /*closure*/) { close(tunnel); }});
}

Result<> Tunnels::admit(Place tunnel, const std::string& message) {
  const auto request = net::decode<wire::Request>(message);
  const auto* call = request ? std::get_if<wire::call::Tunnel>(&request->call) : nullptr;
  if (call == nullptr) return fail("its message is malformed");
  const auto ticket = check_ticket(call->ticket, tunnel->other_host);
  ALLOT_TRY(ticket);
  if (ticket->node != self_.membership().name) return fail("the ticket is for another node");
  auto ends = socket_pair();
  ALLOT_TRY(ends);
  agent_.attach_leg(ticket->user, {ticket->run, ticket->node}, call->tether, std::move(ends->first));
  splice(tunnel, std::move(ends->second));
  return {};
}

void Tunnels::splice(Place tunnel, Fd leg) {
  tunnel->leg.emplace(
      exchange_.loop, std::move(leg), [this, tunnel] { hear_leg(tunnel); },
      host::Intake{host::kMaxParcelBytes});
  const auto pass_on = [this, tunnel](const std::string& frames) {
    tunnel->leg->send_frames(frames);
    if (tunnel->leg->unsent_bytes() > kBacklogBytes) close(tunnel);
  };
  tunnel->stream->listen(
      {pass_on, [this, tunnel](const net::Closure& closure) { lose_stream(tunnel, closure); }});
}

// Only whole parcels go on, so that the word of a leg's end can follow at any point.
void Tunnels::hear_leg(Place tunnel) {
  std::string frames;
  while (const auto parcel = tunnel->leg->receive<host::Parcel>()) frames += wire::to_frame(*parcel);
  if (tunnel->leg->closed()) frames += host::severing_frame("the job's supervisor has gone");
  if (tunnel->stream && !frames.empty()) tunnel->stream->send(std::move(frames));
  const bool is_over =
      tunnel->stream ? tunnel->stream->unsent_bytes() > kBacklogBytes : tunnel->leg->unsent_bytes() == 0;
  if (is_over || tunnel->leg->closed()) close(tunnel);
}

void Tunnels::lose_stream(Place tunnel, const net::Closure& closure) {
  if (closure.kind != net::Closure::Kind::ended)
    net::log_refusal(fmt::format("no stream to {}: {}", tunnel->other_host, closure.why));
  if (closure.kind == net::Closure::Kind::refused)
    tunnel->leg->send_frames(host::severing_frame("its agent refused this host: " + closure.why));
  tunnel->stream.reset();
  if (tunnel->leg->unsent_bytes() == 0) close(tunnel);
}

void Tunnels::close(Place tunnel) {
  if (tunnel->user) quota_.give_back(*tunnel->user, 1);
  tunnels_.erase(tunnel);
}

void Tunnels::close_revoked() {
  for (auto next = tunnels_.begin(); next != tunnels_.end();) {
    const auto tunnel = next++;
    if (is_revoked(tunnel->other_key)) close(tunnel);
  }
}

}  // namespace allot::cluster
