// The controller's side of `allot join`: the only part that talks to hosts without a certificate.
#pragma once

#include "cluster/exchange.h"
#include "controller/controller.h"
#include "net/protocol.h"
#include "trust/authority.h"

namespace allot::cluster {

// Whether the invitation lets a host of that name in. `declared` is null if the site lacks it.
[[nodiscard]] Result<> check_invited(const trust::Invitation& invitation, const std::string& name,
                                     const Node* declared, bool has_joined_before);

class Reception {
 public:
  // Refers to the first three. `on_enrolment` is called after each, which may have revoked an earlier key.
  Reception(Exchange& exchange, controller::Controller& controller, trust::Authority& authority,
            std::string own_name, host::Callback on_enrolment);

  // Somebody has called net::kAuthorityMethod, or net::kEnrolMethod.
  void show_authority(net::Stream& stream) const { stream.send(authority_.certificate().pem()); }
  void accept(const net::Peer& peer, std::unique_ptr<net::Stream> stream);

 private:
  struct Applicant {
    Applicant(host::EventLoop& loop, net::Peer other) : peer(std::move(other)), timer(loop) {}

    net::Peer peer;
    std::unique_ptr<net::Stream> stream;
    host::Timer timer;
  };

  [[nodiscard]] Result<trust::Invitation> check(const net::Application& application);
  void hear(std::uint64_t id, const std::string& message);
  [[nodiscard]] Result<std::string> enrol(const net::Application& application, const net::Peer& peer);
  void conclude(std::uint64_t id, const Result<net::Application>& application);

  Exchange& exchange_;
  controller::Controller& controller_;
  trust::Authority& authority_;
  std::string own_name_;
  host::Callback on_enrolment_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, Applicant> applicants_;
};

}  // namespace allot::cluster
