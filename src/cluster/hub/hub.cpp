#include "cluster/hub/hub.h"

#include <spdlog/spdlog.h>

#include "base/version.h"

namespace allot::cluster {

Hub::Hub(Exchange& exchange, controller::Controller& controller, trust::Authority& authority,
         trust::HostFolder& self, agent::Agent& own_agent)
    : exchange_(exchange),
      authority_(authority),
      self_(self),
      links_(exchange, controller, authority, own_agent, self.membership().name,
             {net::kSpoken, std::string{version()}, self.membership().controller, wall_clock()}),
      desk_(exchange, controller, authority, self, links_, [this] { apply_revocations(); }),
      calls_(exchange, desk_),
      reception_(exchange, controller, authority, self.membership().name, [this] { apply_revocations(); }),
      tunnels_(exchange, self, own_agent),
      renewal_timer_(exchange.loop) {
  apply_revocations();
  renew_own_certificate();
}

Result<> Hub::listen() {
  if (self_.membership().controller.empty()) return {};
  const auto address = net::Address::parse(self_.membership().controller, net::kControllerPort);
  ALLOT_TRY(address);
  return exchange_.serve(self_, *address, std::bind_front(&Hub::accept, this));
}

Result<> Hub::check_enrolled(const Visitor& peer) const {
  if (peer.key.empty()) return fail(kNoCertificate);
  if (authority_.is_enrolled(peer.name, peer.key)) return {};
  if (authority_.keys().contains(peer.key)) return fail("its certificate has been revoked");
  return fail("its certificate is not in this controller's register");
}

void Hub::accept(const std::string& method, const Visitor& peer, std::unique_ptr<net::Stream> stream) {
  if (method == net::kAuthorityMethod) return reception_.show_authority(*stream);
  if (method == net::kEnrolMethod) return reception_.accept(peer, std::move(stream));
  if (const auto enrolled = check_enrolled(peer); !enrolled)
    return refuse(*stream, peer, enrolled.error().message);
  if (method == net::kLinkMethod) return links_.accept(peer, std::move(stream));
  if (method == net::kCallMethod) return calls_.accept(peer, std::move(stream));
  if (method == net::kAttachMethod) return tunnels_.accept(peer, std::move(stream));
  refuse(*stream, peer, "this controller has no such method");
}

void Hub::apply_revocations() {
  trust::Membership membership = self_.membership();
  membership.revoked_keys = authority_.revoked_keys(wall_clock());
  if (membership.revoked_keys != self_.membership().revoked_keys) {
    if (const auto saved = self_.update(std::move(membership)); !saved)
      spdlog::error("{}", saved.error().message);
  }
  links_.apply_revocations();
  calls_.close_unless([this](const Visitor& peer) { return authority_.is_enrolled(peer.name, peer.key); });
  tunnels_.close_revoked();
}

void Hub::renew_own_certificate() {
  const Instant now = wall_clock();
  if (authority_.is_due_for_renewal(self_.certificate().validity().end, now)) {
    const auto renewed =
        self_.renew(authority_.certify_controller(self_.membership().name, self_.key(), now));
    if (!renewed) spdlog::error("cannot renew the controller's certificate: {}", renewed.error().message);
  }
  const Millis life = authority_.charter().certificate_life;
  renewal_timer_.set(std::min<Millis>(life / 10, std::chrono::hours{1}), [this] { renew_own_certificate(); });
}

}  // namespace allot::cluster
