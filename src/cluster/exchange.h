// The thread on which a daemon talks to other hosts. All of src/cluster runs on it, unless it says otherwise.
//
// Make the parts, call start(), and call stop() before any of them is destroyed.
#pragma once

#include <map>
#include <thread>

#include "net/network.h"
#include "trust/host_folder.h"

namespace allot::cluster {

// A peer, with the fingerprint of its certificate's key. That is empty for a stranger.
struct Visitor : net::Peer {
  std::string key;
};

class Exchange {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Exchange>> make();
  explicit Exchange(host::EventLoop events) : loop(std::move(events)) {}
  ~Exchange() { stop(); }

  void start();
  void stop();

  using Acceptor =
      std::function<void(const std::string& method, const Visitor&, std::unique_ptr<net::Stream>)>;
  // As the host that the folder is of.
  [[nodiscard]] Result<> serve(const trust::HostFolder& self, net::Address address, Acceptor accept);

  host::EventLoop loop;
  host::Post post{loop};
  std::unique_ptr<net::Network> network = net::Network::make(loop, post);

 private:
  [[nodiscard]] Visitor recognise(const net::Peer& peer);

  // By name: a certificate and its key. Reading one takes longer than most calls.
  std::map<std::string, std::pair<std::string, std::string>> known_;
  bool stopping_ = false;
  std::thread thread_;
};

// For a call as the host that the folder is of.
[[nodiscard]] net::Callee callee_for(const trust::HostFolder& self, net::Address address,
                                     std::string tls_name);

inline constexpr const char* kNoCertificate = "it has no certificate of this cluster";

// Tells the peer why, and the log too.
void refuse(net::Stream& stream, const net::Peer& peer, const std::string& why);

}  // namespace allot::cluster
