#include "cluster/member/joining.h"

#include <fmt/core.h>

#include "net/messages.h"

namespace allot::cluster {
namespace {

constexpr Seconds kPatience{60};
constexpr Millis kPauseIfBusy{250};

using Outcome = Result<std::string, net::Closure>;

Outcome ask_once(Exchange& exchange, const net::Callee& callee, const char* method,
                 const std::string& message, const bool& out_of_time) {
  std::optional<Outcome> outcome;
  const auto stream = exchange.network->call(callee, method, message);
  stream->listen(
      {[&](const std::string& answer) { outcome = answer; },
       [&](const net::Closure& closure) { outcome = outcome.value_or(tl::make_unexpected(closure)); }});
  while (!outcome && !out_of_time) exchange.loop.turn();
  return outcome.value_or(tl::make_unexpected(net::Closure{net::Closure::Kind::lost, "it does not answer"}));
}

// A controller that has too many strangers at once just ends the call.
Result<std::string> ask(Exchange& exchange, const net::Callee& callee, const char* method,
                        const std::string& message) {
  bool out_of_time = false;
  host::Timer limit{exchange.loop};
  limit.set(kPatience, [&] { out_of_time = true; });
  Outcome outcome = ask_once(exchange, callee, method, message, out_of_time);
  while (!outcome && outcome.error().kind == net::Closure::Kind::ended) {
    std::this_thread::sleep_for(kPauseIfBusy);
    outcome = ask_once(exchange, callee, method, message, out_of_time);
  }
  if (outcome) return std::move(*outcome);
  if (outcome.error().kind == net::Closure::Kind::refused)
    return fail("the controller refused: " + outcome.error().why);
  return fail(
      fmt::format("cannot reach the controller at {}: {}", callee.address.text(), outcome.error().why));
}

Result<trust::Certificate> pinned_authority(Exchange& exchange, const net::Callee& callee,
                                            const trust::Token& token) {
  const auto pem = ask(exchange, callee, net::kAuthorityMethod, "");
  ALLOT_TRY(pem);
  auto authority = trust::Certificate::from_pem(*pem);
  if (authority && trust::pin_of(*authority) == token.pin) return authority;
  return fail(fmt::format("{} is not the controller that made this token, so it was told nothing",
                          callee.address.text()));
}

}  // namespace

Result<trust::HostFolder> enrol(Exchange& exchange, const std::string& state_dir, const trust::Token& token,
                                trust::Membership membership, const Node& hardware) {
  const auto address = net::Address::parse(token.controller, net::kControllerPort);
  ALLOT_TRY(address);
  net::Callee callee{*address, trust::kControllerTlsName};
  const auto authority = pinned_authority(exchange, callee, token);
  ALLOT_TRY(authority);
  callee.authority = authority->pem();

  const auto key = trust::PrivateKey::generate();
  const net::Application application{net::kSpoken, token.secret, membership.name, key.public_key().pem(),
                                     hardware};
  const auto admission = ask(exchange, callee, net::kEnrolMethod, net::encode(application))
                             .and_then(net::decode<net::Admission>);
  ALLOT_TRY(admission);
  const auto certificate = trust::Certificate::from_pem(admission->certificate);
  ALLOT_TRY(certificate);
  membership.controller = address->text();
  return trust::HostFolder::create(state_dir, std::move(membership), key, *certificate, *authority);
}

}  // namespace allot::cluster
