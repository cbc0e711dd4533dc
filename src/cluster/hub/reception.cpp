#include "cluster/hub/reception.h"

#include <spdlog/spdlog.h>

#include "core/policy/rules.h"
#include "net/messages.h"
#include "site/node_entry.h"

namespace allot::cluster {
namespace {

// Each can make gRPC hold a message of the largest size.
constexpr std::size_t kApplicantsAtOnce = 16;
constexpr Seconds kPatience{5};
constexpr std::size_t kApplicationBytes = 64 << 10;

}  // namespace

Result<> check_invited(const trust::Invitation& invitation, const std::string& name, const Node* declared,
                       bool has_joined_before) {
  const std::string advice = "; make a token for it with `allot token --host " + name + '`';
  if (core::lists(invitation.used_by, name))
    return fail(name + " has joined or been revoked since the token was made" + advice);
  if (!invitation.hosts.empty())
    return core::lists(invitation.hosts, name) ? Result<>{} : fail("the token is not for " + name + advice);
  if (has_joined_before) return fail(name + " has joined before" + advice);
  if (declared != nullptr && (declared->trusted || declared->role != NodeRole::compute))
    return fail(name + " may speak for more users than a compute node may" + advice);
  return {};
}

Reception::Reception(Exchange& exchange, controller::Controller& controller, trust::Authority& authority,
                     std::string own_name, host::Callback on_enrolment)
    : exchange_(exchange),
      controller_(controller),
      authority_(authority),
      own_name_(std::move(own_name)),
      on_enrolment_(std::move(on_enrolment)) {}

void Reception::accept(const net::Peer& peer, std::unique_ptr<net::Stream> stream) {
  if (applicants_.size() >= kApplicantsAtOnce) return;  // it will call again
  const std::uint64_t id = ++last_id_;
  Applicant& applicant = applicants_.try_emplace(id, exchange_.loop, peer).first->second;
  applicant.stream = std::move(stream);
  applicant.stream->listen({[this, id](const std::string& message) { hear(id, message); },
                            [this, id](const net::Closure& /*closure*/) { applicants_.erase(id); }});
  applicant.timer.set(kPatience, [this, id] { conclude(id, fail("it has not spoken")); });
}

Result<trust::Invitation> Reception::check(const net::Application& application) {
  auto invitation = authority_.invitation_for(application.secret, wall_clock());
  if (!invitation) return fail(invitation.error().message + "; make another with `allot token`");
  ALLOT_TRY(net::common_version(net::kSpoken, application.versions));
  ALLOT_TRY(site::check_host_name(application.name));
  ALLOT_TRY(trust::PublicKey::from_pem(application.key));
  if (application.name == own_name_)
    return fail(own_name_ + " is the controller's host, which is a member already; give another --name");
  const auto site = controller_.site();
  ALLOT_TRY(check_invited(*invitation, application.name, named(site->nodes, application.name),
                          authority_.has_known(application.name)));
  return invitation;
}

void Reception::hear(std::uint64_t id, const std::string& message) {
  applicants_.at(id).timer.cancel();
  applicants_.at(id).stream->pause(true);
  const auto application = message.size() > kApplicationBytes ? fail("its message is too long")
                                                              : net::decode<net::Application>(message);
  const auto invitation = application.and_then([this](const net::Application& each) { return check(each); });
  if (!invitation) return conclude(id, fail(invitation.error().message));
  if (named(controller_.site()->nodes, application->name) != nullptr) return conclude(id, application);

  Node node = application->hardware;
  node.name = application->name;
  node.role = invitation->role;
  controller_.add_to_site_file(
      std::move(node), [this, &post = exchange_.post, id, application](const Result<>& added) {
        post([this, id, outcome = added.and_then([&] { return Result<net::Application>{application}; })] {
          conclude(id, outcome);
        });
      });
}

Result<std::string> Reception::enrol(const net::Application& application, const net::Peer& peer) {
  ALLOT_TRY(check(application));  // another may have taken the name meanwhile
  const auto certificate =
      authority_.certify(application.name, *trust::PublicKey::from_pem(application.key), wall_clock());
  on_enrolment_();
  ALLOT_TRY(certificate);
  spdlog::info("{} has joined from {}", application.name, peer.address);
  return certificate->pem();
}

void Reception::conclude(std::uint64_t id, const Result<net::Application>& application) {
  const auto entry = applicants_.extract(id);
  if (!entry) return;
  const Applicant& applicant = entry.mapped();
  const auto certificate =
      application.and_then([&](const auto& each) { return enrol(each, applicant.peer); });
  if (!certificate) return refuse(*applicant.stream, applicant.peer, certificate.error().message);
  applicant.stream->send(net::encode(net::Admission{*certificate}));
}

}  // namespace allot::cluster
