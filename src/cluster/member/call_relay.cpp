#include "cluster/member/call_relay.h"

#include "net/messages.h"

namespace allot::cluster {

void CallRelay::call(Identity caller, wire::Call call, std::shared_ptr<wire::ReplySink> answer) {
  std::string message =
      net::encode(net::HostCall{std::move(caller), net::encode(wire::Request{.call = std::move(call)})});
  exchange_.post([this, answer = std::move(answer), message = std::move(message)]() mutable {
    if (uplink_.is_linked()) return place(answer, std::move(message));
    waiting_.emplace(answer, std::move(message));
    uplink_.hurry();
  });
}

// A stream that merely closes could be an agent's restart, after which the caller asks again.
void CallRelay::hang_up(std::shared_ptr<wire::ReplySink> answer) {
  exchange_.post([this, answer = std::move(answer)] {
    waiting_.erase(answer);
    if (const auto placed = placed_.extract(answer)) placed.mapped()->send({});
  });
}

void CallRelay::link_changed() {
  for (auto& [answer, message] : std::exchange(waiting_, {})) {
    if (uplink_.is_linked()) place(answer, std::move(message));
    if (!uplink_.is_linked()) give_up(answer, uplink_.trouble());
  }
  while (!uplink_.is_linked() && !placed_.empty()) give_up(Sink{placed_.begin()->first}, uplink_.trouble());
}

void CallRelay::place(const Sink& answer, std::string message) {
  auto& stream = placed_[answer] =
      exchange_.network->call(uplink_.callee(), net::kCallMethod, std::move(message));
  stream->listen({[this, answer](const std::string& part) { hear(answer, part); },
                  [this, answer](const net::Closure& closure) { give_up(answer, closure); }});
}

void CallRelay::hear(const Sink& answer, const std::string& message) {
  const auto part = net::decode<net::Answer>(message);
  const auto reply =
      part.and_then([](const net::Answer& each) { return net::decode<wire::Reply>(each.reply); });
  if (!reply) return give_up(answer, {net::Closure::Kind::refused, reply.error().message});
  if (part->last) {
    placed_.erase(answer);
    return answer->finish(*reply);
  }
  placed_.at(answer)->pause(true);
  answer->send_part(*reply, [this, taker = std::weak_ptr{answer}] {
    exchange_.post([this, taker] {
      if (const auto placed = placed_.find(taker.lock()); placed != placed_.end())
        placed->second->pause(false);
    });
  });
}

void CallRelay::give_up(const Sink& answer, const net::Closure& closure) {
  placed_.erase(answer);
  const std::string controller = "the controller at " + uplink_.callee().address.text();
  if (closure.kind != net::Closure::Kind::refused)
    return answer->finish(
        wire::ControllerAway{controller + ": " + (closure.why.empty() ? "it has hung up" : closure.why)});
  answer->finish(
      Refusal{{{.cause = Cause::not_vouched, .subject = controller + " refuses this host: " + closure.why}}});
}

}  // namespace allot::cluster
