#include "cluster/hub/links.h"

#include <spdlog/spdlog.h>

#include "base/overloaded.h"
#include "base/text/strings.h"
#include "net/messages.h"
#include "wire/vitals.h"

namespace allot::cluster {
namespace {

constexpr Seconds kGreetingPatience{10};
constexpr Seconds kSiteLookPause{1};
constexpr Millis kQuickestBeat{500};
constexpr Millis kSlowestBeat{10'000};
// Far above a Hello with all the runs that a node can have, or an ending with all its samples.
constexpr std::size_t kMessageBytes = 1 << 20;
constexpr int kRenewalsInALife = 8;  // at most
constexpr std::size_t kFactBytes = 256;

// The other reports are the controller's own findings.
bool is_for_agents_to_make(const Report& report) {
  return std::visit(
      []<class Body>(const Body& /*body*/) {
        return std::is_same_v<Body, report::Hello> || std::is_same_v<Body, report::StepEnded> ||
               std::is_same_v<Body, report::RunEnded> || std::is_same_v<Body, report::Unkillable> ||
               std::is_same_v<Body, report::Health> || std::is_same_v<Body, report::Appraised> ||
               std::is_same_v<Body, report::Breach> || std::is_same_v<Body, report::Offended>;
      },
      report.body);
}

std::string number_of(const Visitor& peer) {
  const auto address = net::Address::parse(peer.address, 0);
  return address ? address->host : peer.address.substr(0, peer.address.rfind(':'));
}

void tame(std::string& text) { text = printable(std::string_view{text}.substr(0, kFactBytes)); }

}  // namespace

Links::Links(Exchange& exchange, controller::Controller& controller, trust::Authority& authority,
             wire::OrderSink& own_agent, std::string own_name, net::up::Greeting own)
    : exchange_(exchange),
      controller_(controller),
      authority_(authority),
      own_agent_(own_agent),
      own_name_(std::move(own_name)),
      revoked_keys_(authority.revoked_keys(wall_clock())),
      site_timer_(exchange.loop),
      facts_{{own_name_, {std::move(own)}}} {
  follow_site();
}

void Links::send(std::vector<Order> orders) {
  exchange_.post([this, orders = std::move(orders), greeted = greeted_.load()]() mutable {
    std::vector<Order> own;
    for (Order& order : orders) {
      if (order.node == own_name_) {
        own.push_back(std::move(order));
        continue;
      }
      const auto link = by_host_.find(order.node);
      const std::uint32_t version = link == by_host_.end() ? 0 : *link->second->version;
      if (std::holds_alternative<order::Appraise>(order.body) && version < net::kFirstWithAppraisals) {
        controller_.send({order.node, report::Appraised{order.run}});  // so that the mail need not wait
      } else if (link != by_host_.end()) {
        if (link->second->serial >= greeted && std::holds_alternative<order::Launch>(order.body)) continue;
        link->second->stream->send(net::encode(net::Down{std::move(order)}));
      }
    }
    if (!own.empty()) own_agent_.send(std::move(own));
  });
}

void Links::describe(std::vector<wire::NodeState>& nodes) {
  const std::lock_guard lock{facts_mutex_};
  facts_[own_name_].vitals = wire::vitals_of(own_agent_);
  for (wire::NodeState& node : nodes) {
    const auto found = facts_.find(node.status.name);
    if (found == facts_.end()) continue;
    node.host = found->second.vitals;
    node.address = found->second.greeting.address;
    node.release = found->second.greeting.release;
    node.agent_started = found->second.greeting.started;
  }
}

std::optional<AgentFacts> Links::facts_of(const std::string& host) {
  const std::lock_guard lock{facts_mutex_};
  const auto found = facts_.find(host);
  return found == facts_.end() ? std::nullopt : std::optional{found->second};
}

void Links::accept(const Visitor& peer, std::unique_ptr<net::Stream> stream) {
  const auto link = links_.emplace(links_.end(), exchange_.loop, peer);
  link->stream = std::move(stream);
  link->stream->listen({[this, link](const std::string& message) { hear(link, message); },
                        [this, link](const net::Closure& /*closure*/) { drop(link, "it has closed"); }});
  link->silence_timer.set(kGreetingPatience, [this, link] { drop(link, "it has not spoken"); });
}

void Links::hear(Place link, const std::string& message) {
  const auto act_on = [&](net::Up decoded) -> Result<> {
    auto* greeting = std::get_if<net::up::Greeting>(&decoded);
    if (link->version.has_value() == (greeting != nullptr)) return fail("its message is out of turn");
    return greeting != nullptr ? greet(link, std::move(*greeting)) : take(*link, std::move(decoded));
  };
  const auto taken = message.size() > kMessageBytes ? fail("its message is too long")
                                                    : net::decode<net::Up>(message).and_then(act_on);
  if (!taken) {
    refuse(*link->stream, link->peer, taken.error().message);
    return drop(link, "it was refused");
  }
  await_beats(link);
}

void Links::await_beats(Place link) {
  link->silence_timer.set(beat_every_ * net::kBeatsMissed, [this, link] {
    link->stream->abandon();
    drop(link, "it has fallen silent");
  });
}

Result<> Links::greet(Place link, net::up::Greeting greeting) {
  const std::string& name = link->peer.name;
  const auto version = net::common_version(net::kSpoken, greeting.versions);
  ALLOT_TRY(version);
  ALLOT_TRY(net::Address::parse(greeting.address, net::kAgentPort));
  if (greeting.epoch > authority_.charter().epoch)
    return fail("it has obeyed a later controller; if this one is to take over, run `allot init` here");
  if (const auto earlier = by_host_.find(name); earlier != by_host_.end()) {
    // Two machines with one identity would each take the other's jobs for lost.
    if (facts_of(name)->greeting.started != greeting.started)
      return fail("another agent with its certificate is linked, from " + earlier->second->peer.address);
    drop(earlier->second, "it has connected anew");
  }
  tame(greeting.release);
  spdlog::info("{} is linked from {}, with allot {}", name, link->peer.address, greeting.release);
  {
    const std::lock_guard lock{facts_mutex_};
    facts_[name].greeting = std::move(greeting);
    facts_[name].number = number_of(link->peer);
  }
  link->version = *version;
  link->serial = greeted_++;
  by_host_.emplace(name, link);
  send_terms(*link);
  return {};
}

Result<> Links::take(Link& link, net::Up message) {
  if (auto* report = std::get_if<Report>(&message)) {
    if (report->node != link.peer.name || !is_for_agents_to_make(*report))
      return fail("an agent may report only what it has seen on its own node");
    if (auto* hello = std::get_if<report::Hello>(&report->body)) {
      hello->machine = number_of(link.peer);
      hello->ignores_rules = *link.version < net::kFirstWithHostRules;
    }
    controller_.send(std::move(*report));
  } else if (auto* beat = std::get_if<net::up::Beat>(&message)) {
    take_beat(link, std::move(*beat));
  } else {
    if (link.syncs.empty()) return fail("its message is out of turn");
    const auto confirmation = std::move(link.syncs.front());
    link.syncs.pop_front();
    if (--confirmation->awaited == 0 && confirmation->then) confirmation->then(std::nullopt);
  }
  return {};
}

void Links::take_beat(Link& link, net::up::Beat beat) {
  if (beat.vitals) {
    tame(beat.vitals->architecture);
    tame(beat.vitals->system);
    const std::lock_guard lock{facts_mutex_};
    facts_[link.peer.name].vitals = within_reason(std::move(*beat.vitals), wall_clock());
  }
  if (link.stream->unsent_bytes() > 0) return;  // it has yet to read what will do as well
  link.stream->send(net::encode(net::Down{net::down::Echo{}}));
  // The expiry is the agent's word, and each renewal costs a signature and a write.
  const Instant now = wall_clock();
  if (!authority_.is_due_for_renewal(beat.certificate_expires, now) ||
      std::chrono::abs(now - link.renewed) < authority_.charter().certificate_life / kRenewalsInALife)
    return;
  link.renewed = now;
  const auto renewed =
      authority_.certify(link.peer.name, trust::Certificate::from_pem(link.peer.certificate)->key(), now);
  if (!renewed)
    return spdlog::error("cannot renew the certificate of {}: {}", link.peer.name, renewed.error().message);
  link.stream->send(net::encode(net::Down{net::down::Renewal{renewed->pem()}}));
}

// A link is given up well within the site's time-out, and a certificate is looked at often within its life.
void Links::follow_site() {
  site_timer_.set(kSiteLookPause, [this] { follow_site(); });
  const Seconds span =
      std::min(controller_.site()->failure.node_timeout, authority_.charter().certificate_life);
  const Millis period = std::clamp(Millis{span} / (2 * net::kBeatsMissed), kQuickestBeat, kSlowestBeat);
  if (std::exchange(beat_every_, period) == period) return;
  for (const auto& [name, link] : by_host_) {
    send_terms(*link);
    await_beats(link);
  }
}

void Links::send_terms(Link& link) {
  link.stream->send(net::encode(
      net::Down{net::down::Terms{*link.version, authority_.charter().epoch, beat_every_, revoked_keys_}}));
}

void Links::apply_revocations() {
  std::vector<std::string> revoked = authority_.revoked_keys(wall_clock());
  const bool is_news = std::exchange(revoked_keys_, revoked) != revoked;
  for (auto next = links_.begin(); next != links_.end();) {
    const auto link = next++;
    if (!authority_.is_enrolled(link->peer.name, link->peer.key)) {
      link->stream->refuse("its certificate has been revoked");
      drop(link, "its certificate has been revoked");
    } else if (link->version && is_news) {
      send_terms(*link);
    }
  }
}

void Links::confirm(const std::vector<std::string>& nodes, Confirmed then) {
  for (const std::string& node : nodes) {
    if (!is_linked(node)) return then(node);
  }
  const auto confirmation = std::make_shared<Confirmation>(Confirmation{0, std::move(then)});
  for (const std::string& node : nodes) {
    if (node == own_name_) continue;
    Link& link = *by_host_.at(node);
    link.stream->send(net::encode(net::Down{net::down::Sync{}}));
    link.syncs.push_back(confirmation);
    ++confirmation->awaited;
  }
  if (confirmation->awaited == 0) confirmation->then(std::nullopt);
}

void Links::drop(Place link, const std::string& why) {
  const std::string name = link->peer.name;
  const auto syncs = std::move(link->syncs);
  const bool was_greeted = link->version.has_value();
  links_.erase(link);
  if (!was_greeted) return;
  by_host_.erase(name);
  spdlog::warn("lost the link to {}: {}", name, why);
  controller_.send({name, report::Silent{}});
  for (const auto& confirmation : syncs) {
    if (const auto then = std::exchange(confirmation->then, nullptr)) then(name);
  }
}

}  // namespace allot::cluster
