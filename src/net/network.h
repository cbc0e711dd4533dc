// gRPC over TLS, for code that runs on one event loop. Messages are bytes: protocol.h gives their meaning.
#pragma once

#include <memory>
#include <optional>

#include "host/io/post.h"
#include "net/address.h"
#include "net/stream.h"

namespace allot::net {

// Whom to call, and as whom. All but the first two are PEM.
struct Callee {
  Address address;
  std::string tls_name;
  std::string authority;  // if empty, the callee may be anybody
  std::string identity;   // our key and certificate; empty for a host that has yet to join
};

struct Service {
  Address address;
  std::string identity_file;  // the key and the certificate, which are read again when they change
  std::string authority_file;
  Seconds reread_every{60};
};

struct Peer {
  std::string address;
  // These two are empty unless it has shown a certificate that the authority signed.
  std::string name;
  std::string certificate;
};

using Acceptor = std::function<void(const std::string& method, const Peer& peer, std::unique_ptr<Stream>)>;

// It must outlive its streams. The loop and the post must outlive it, and it discards what the post still
// has.
class Network {
 public:
  [[nodiscard]] static std::unique_ptr<Network> make(host::EventLoop& loop, host::Post& post);
  virtual ~Network() = default;

  // Calls to one callee share a connection. A failure shows as the stream's closure.
  [[nodiscard]] virtual std::unique_ptr<Stream> call(const Callee& callee, const std::string& method,
                                                     std::string first_message) = 0;

  // At most once. Peers with no certificate are let in too, for `accept` to judge.
  [[nodiscard]] virtual Result<> serve(const Service& service, Acceptor accept) = 0;
};

// To be called before any thread is started.
void prepare_process();

}  // namespace allot::net
