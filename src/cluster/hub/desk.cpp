#include "cluster/hub/desk.h"

#include <spdlog/spdlog.h>

#include <set>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cluster/hub/vouching.h"
#include "controller/replies.h"
#include "core/policy/rules.h"
#include "host/process/identity.h"
#include "net/refusals.h"
#include "trust/token.h"

namespace allot::cluster {
namespace {

namespace c = wire::call;
using controller::refusal;
using controller::unavailable;

// No process can have this id.
constexpr UserId kNobody{UINT32_MAX};
constexpr std::chrono::days kLongestTokenLife{365};

bool is_about_network(const wire::Call& call) {
  return std::holds_alternative<c::Introduce>(call) || std::holds_alternative<c::MakeToken>(call) ||
         std::holds_alternative<c::Revoke>(call) || std::holds_alternative<c::QueryEnrolments>(call);
}

wire::Reply malformed(std::string why) {
  return refusal({.cause = Cause::malformed, .subject = std::move(why)});
}

void note_origin(wire::Call& call, const std::string& host, const std::string& address) {
  if (auto* submit = std::get_if<c::Submit>(&call)) submit->request.labels.submit_node = host;
  if (auto* step = std::get_if<c::CreateStep>(&call)) step->caller_address = address;
}

std::string own_number(const trust::HostFolder& self) {
  return net::Address::parse(self.membership().controller, net::kControllerPort)
      .and_then(net::own_number_towards)
      .value_or("");
}

bool is_busy_on(const JobPtr& job, const std::string& node) {
  return job && job->run && core::lists(job->run->busy_nodes, node);
}

}  // namespace

Desk::Desk(Exchange& exchange, controller::Controller& controller, trust::Authority& authority,
           const trust::HostFolder& self, Links& links, host::Callback on_revocation)
    : exchange_(exchange),
      controller_(controller),
      authority_(authority),
      self_(self),
      own_name_(self.membership().name),
      own_number_(own_number(self)),
      links_(links),
      on_revocation_(std::move(on_revocation)) {}

void Desk::call(Identity caller, wire::Call call, Sink answer) {
  note_origin(call, own_name_, own_number_);
  if (!is_about_network(call)) return controller_.call(std::move(caller), std::move(call), std::move(answer));
  exchange_.post([this, user = caller.user, call = std::move(call), answer = std::move(answer)] {
    handle(own_name_, user, call, answer);
  });
}

void Desk::call_from(const std::string& host, Identity caller, wire::Call call, const Sink& answer) {
  const auto has_job_there = [&](JobId id) {
    const JobPtr job = controller_.job(id);
    return is_busy_on(job, host) && job->user() == caller.user;
  };
  const Evidence evidence{[&] { return controller_.has_job_on(caller.user, host); }, has_job_there};
  const auto belief = host::is_possible(caller)
                          ? judge(*controller_.site(), host, caller.user, call, evidence)
                          : fail(host + " speaks for an id that no process can have");
  if (!belief) {
    net::log_refusal(
        fmt::format("refused a call of user {}: {}", number(caller.user), belief.error().message));
    return answer->finish(refusal({.cause = Cause::not_vouched, .subject = belief.error().message}));
  }
  if (is_about_network(call)) return handle(host, caller.user, call, answer);
  note_origin(call, host, links_.facts_of(host).value_or(AgentFacts{}).number);
  switch (*belief) {
    case Belief::whole: return controller_.call(std::move(caller), std::move(call), answer);
    case Belief::user_only:
      return controller_.call_doubting_groups(std::move(caller), std::move(call), answer);
    case Belief::anonymous: return controller_.call({kNobody}, std::move(call), answer);
  }
}

void Desk::handle(const std::string& host, UserId caller, const wire::Call& call, const Sink& answer) {
  if (const auto* meeting = std::get_if<c::Introduce>(&call))
    return introduce(host, caller, *meeting, answer);
  if (!controller_.site()->is_administrator(caller)) return answer->finish(refusal({Cause::access_denied}));
  if (const auto* token = std::get_if<c::MakeToken>(&call)) return answer->finish(make_token(caller, *token));
  if (const auto* revoking = std::get_if<c::Revoke>(&call)) return answer->finish(revoke(caller, *revoking));
  answer->finish(enrolments());
}

void Desk::introduce(const std::string& host, UserId caller, const c::Introduce& call, const Sink& answer) {
  const JobPtr job = controller_.job(call.run.job);
  if (job && caller != job->user() && caller != UserId::root)
    return answer->finish(refusal({Cause::access_denied}));
  std::set<std::string_view> unasked;
  if (job && job->run && job->attempt == call.run.attempt)
    unasked = {job->run->busy_nodes.begin(), job->run->busy_nodes.end()};
  for (const std::string& node : call.nodes) {
    if (unasked.erase(node) == 0)
      return answer->finish(refusal({.cause = Cause::not_running, .subject = node}));
  }
  links_.confirm(call.nodes, [this, host, caller, call, answer](const std::optional<std::string>& silent) {
    if (silent) return answer->finish(unavailable(*silent));
    wire::Introductions introductions;
    for (const std::string& node : call.nodes) {
      const trust::Ticket ticket{
          call.run, caller, host, node, links_.facts_of(node)->greeting.address, authority_.key_of(node)};
      introductions.tickets.push_back(node == host ? "" : authority_.seal(ticket));
    }
    answer->finish(std::move(introductions));
  });
}

wire::Reply Desk::make_token(UserId caller, const c::MakeToken& call) {
  const std::string& address = self_.membership().controller;
  if (address.empty())
    return malformed("the controller does not listen; run `allot init --listen ADDRESS` first");
  if (call.life <= Seconds{0} || call.life > kLongestTokenLife)
    return malformed("a token lasts from a second to a year");
  if (call.role > NodeRole::transfer || (call.role != NodeRole::compute && call.hosts.empty()))
    return malformed("only compute nodes can join without being named; add --host");
  const Instant expires = wall_clock() + call.life;
  const auto secret = authority_.invite({expires, call.hosts, call.role}, wall_clock());
  if (!secret) return unavailable(secret.error().message);
  spdlog::info("user {} made a token for {}, good until {}", number(caller),
               call.hosts.empty() ? "new compute nodes" : printable(compress_hostlist(call.hosts)),
               format_instant(expires));
  return wire::JoinToken{trust::Token{address, trust::pin_of(authority_.certificate()), *secret}.text(),
                         expires};
}

wire::Reply Desk::revoke(UserId caller, const c::Revoke& call) {
  for (const std::string& host : call.hosts) {
    if (!authority_.has_known(host))
      return malformed(host + " has never joined; `allot hosts` lists those that have");
  }
  Result<> done = call.tokens ? authority_.withdraw_invitations() : Result<>{};
  for (const std::string& host : call.hosts) done = done.and_then([&] { return authority_.revoke(host); });
  on_revocation_();
  if (!done) return unavailable(done.error().message);
  if (call.tokens) spdlog::info("user {} revoked every token", number(caller));
  if (!call.hosts.empty()) spdlog::info("user {} revoked {}", number(caller), compress_hostlist(call.hosts));
  return wire::Done{};
}

wire::Reply Desk::enrolments() {
  std::map<std::string, wire::Enrolment, decltype(&host_before)> by_host{host_before};
  by_host[own_name_] = {own_name_, self_.certificate().validity().end};
  for (const auto& [key, enrolled] : authority_.keys()) {
    if (!enrolled.revoked || !authority_.is_enrolled(enrolled.host))
      by_host.try_emplace(enrolled.host, wire::Enrolment{enrolled.host, enrolled.expires, enrolled.revoked});
  }
  wire::Enrolments all;
  for (auto& [host, enrolment] : by_host) {
    enrolment.connected = links_.is_linked(host);
    if (const auto facts = links_.facts_of(host)) {
      enrolment.address = facts->greeting.address;
      enrolment.release = facts->greeting.release;
    }
    all.list.push_back(std::move(enrolment));
  }
  return all;
}

}  // namespace allot::cluster
