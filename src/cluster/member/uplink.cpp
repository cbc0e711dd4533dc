#include "cluster/member/uplink.h"

#include <spdlog/spdlog.h>

#include "base/overloaded.h"
#include "base/text/times.h"
#include "base/version.h"
#include "net/messages.h"
#include "wire/vitals.h"

namespace allot::cluster {
namespace {

using Kind = net::Closure::Kind;

constexpr Millis kFirstPause{100};
constexpr Millis kLongestPause{3000};
constexpr Seconds kWelcomePatience{20};

}  // namespace

Uplink::Uplink(Exchange& exchange, trust::HostFolder& self, net::Address controller, std::string address)
    : exchange_(exchange),
      self_(self),
      controller_(std::move(controller)),
      greeting_{net::kSpoken, std::string{version()}, std::move(address), wall_clock()},
      next_timer_(exchange.loop),
      silence_timer_(exchange.loop) {}

void Uplink::start(wire::OrderSink& node, host::Callback on_change) {
  node_ = &node;
  on_change_ = std::move(on_change);
  // Posted, so that it follows the reports which the node made as it started.
  exchange_.post([this] { hurry(); });
}

void Uplink::hurry() {
  if (phase_ == Phase::pausing)
    next_timer_.set(called_at_ + kFirstPause - host::Clock::now(), [this] { call(); });
}

void Uplink::call() {
  phase_ = Phase::calling;
  called_at_ = host::Clock::now();
  greeting_.epoch = self_.membership().epoch;
  stream_ = exchange_.network->call(callee(), net::kLinkMethod, net::encode(net::Up{greeting_}));
  stream_->listen({[this](const std::string& message) { hear(message); },
                   [this](const net::Closure& closure) { lose(closure); }});
  expect_word_within(kWelcomePatience);
}

void Uplink::send(Report report) {
  exchange_.post([this, report = std::move(report)] {
    if (is_linked() && std::holds_alternative<report::Hello>(report.body)) phase_ = Phase::greeted;
    if (phase_ == Phase::greeted) tell(report);
  });
}

void Uplink::tell(const net::Up& message) { stream_->send(net::encode(message)); }

void Uplink::hear(const std::string& message) {
  auto decoded = net::decode<net::Down>(message);
  if (!decoded || (!is_linked() && !std::holds_alternative<net::down::Terms>(*decoded)))
    return lose({Kind::lost, "it sent a malformed message"});
  const auto obey = [&](Order& order) {
    if (order.node == self_.membership().name) node_->send({std::move(order)});
  };
  std::visit(Overloaded{obey, [](net::down::Echo& /*echo*/) {},
                        [&](net::down::Sync& /*sync*/) { tell(net::up::Synced{}); },
                        [&](auto& news) { take(news); }},
             *decoded);
  if (is_linked()) expect_word_within(beat_every_ * net::kBeatsMissed);
}

void Uplink::take(const net::down::Terms& terms) {
  trust::Membership membership = self_.membership();
  if (terms.epoch < membership.epoch)
    return lose({Kind::refused, "it has been replaced by another controller"});
  if (terms.epoch != membership.epoch || terms.revoked_keys != membership.revoked_keys) {
    membership.epoch = terms.epoch;
    membership.revoked_keys = terms.revoked_keys;
    if (const auto saved = self_.update(std::move(membership)); !saved)
      spdlog::error("{}", saved.error().message);
  }
  beat_every_ = std::max(terms.beat_every, kFirstPause);
  if (!is_linked()) {
    phase_ = Phase::welcomed;
    trouble_ = {};
    spdlog::info("linked to the controller at {}", controller_.text());
    node_->send({Order{self_.membership().name, {}, order::Enlist{}}});
  }
  beat();
  on_change_();
}

void Uplink::take(const net::down::Renewal& renewal) {
  const auto renewed =
      trust::Certificate::from_pem(renewal.certificate).and_then([&](trust::Certificate fresh) {
        return self_.renew(std::move(fresh));
      });
  if (!renewed) return spdlog::error("cannot renew this host's certificate: {}", renewed.error().message);
  spdlog::info("this host's certificate is renewed until {}",
               format_instant(self_.certificate().validity().end));
}

void Uplink::beat() {
  tell(net::up::Beat{wire::vitals_of(*node_), self_.certificate().validity().end});
  next_timer_.set(beat_every_, [this] { beat(); });
}

void Uplink::expect_word_within(Millis patience) {
  silence_timer_.set(patience, [this] { lose({Kind::lost, "it does not answer"}); });
}

void Uplink::lose(net::Closure closure) {
  if (closure.why.empty()) closure = {Kind::lost, "it has closed the link"};
  if (self_.certificate().validity().end < wall_clock())
    closure = {Kind::refused, "this host's certificate has expired; join again with `allot token --host`"};
  if (closure.why != trouble_.why)
    spdlog::warn("no link to the controller at {}: {}", controller_.text(), closure.why);
  // A link that is lost as soon as it is made must not be made again at full speed.
  const bool had_lasted = is_linked() && host::Clock::now() - called_at_ > kLongestPause;
  pause_ = had_lasted ? kFirstPause : std::clamp(pause_ * 2, kFirstPause, kLongestPause);
  trouble_ = std::move(closure);
  phase_ = Phase::pausing;
  stream_->abandon();
  stream_.reset();
  silence_timer_.cancel();
  // So that a thousand agents do not all call at one moment.
  const Millis jitter{std::uniform_int_distribution<Millis::rep>{0, pause_.count()}(jitter_)};
  next_timer_.set(pause_ / 2 + jitter, [this] { call(); });
  on_change_();
}

}  // namespace allot::cluster
