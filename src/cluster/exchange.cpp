#include "cluster/exchange.h"

#include <fmt/core.h>

#include <algorithm>

#include "net/refusals.h"

namespace allot::cluster {

Result<std::unique_ptr<Exchange>> Exchange::make() {
  auto loop = host::EventLoop::make();
  ALLOT_TRY(loop);
  return std::make_unique<Exchange>(std::move(*loop));
}

void Exchange::start() {
  thread_ = std::thread{[this] {
    while (!stopping_) loop.turn();
  }};
}

void Exchange::stop() {
  if (!thread_.joinable()) return;
  post([this] { stopping_ = true; });
  thread_.join();
}

net::Callee callee_for(const trust::HostFolder& self, net::Address address, std::string tls_name) {
  return {std::move(address), std::move(tls_name), self.authority_pem(), self.identity_pem()};
}

Result<> Exchange::serve(const trust::HostFolder& self, net::Address address, Acceptor accept) {
  // A renewed certificate must be in use well before the old one ends.
  const auto left = std::chrono::floor<Seconds>(self.certificate().validity().end - wall_clock());
  const net::Service service{std::move(address), self.identity_file(), self.authority_file(),
                             std::clamp(left / 20, Seconds{1}, Seconds{600})};
  return network->serve(service,
                        [this, accept = std::move(accept)](const std::string& method, const net::Peer& peer,
                                                           std::unique_ptr<net::Stream> stream) {
                          accept(method, recognise(peer), std::move(stream));
                        });
}

Visitor Exchange::recognise(const net::Peer& peer) {
  auto& [certificate, key] = known_[peer.name];
  if (std::exchange(certificate, peer.certificate) != peer.certificate) {
    const auto read = trust::Certificate::from_pem(peer.certificate);
    key = read ? read->key().fingerprint() : "";
  }
  return {peer, key};
}

void refuse(net::Stream& stream, const net::Peer& peer, const std::string& why) {
  net::log_refusal(
      fmt::format("refused {} at {}: {}", peer.name.empty() ? "a stranger" : peer.name, peer.address, why));
  stream.refuse(why);
}

}  // namespace allot::cluster
