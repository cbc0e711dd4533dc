// An agent's link to its controller. It connects again whenever it is lost, and the node then says Hello.
#pragma once

#include <random>

#include "cluster/exchange.h"
#include "net/protocol.h"
#include "wire/links.h"

namespace allot::cluster {

class Uplink final : public wire::ReportSink {
 public:
  // Refers to the first two. `address` is where this host serves other agents.
  Uplink(Exchange& exchange, trust::HostFolder& self, net::Address controller, std::string address);

  // `on_change` is called when the link has come or gone, an attempt has failed, or the terms are new.
  void start(wire::OrderSink& node, host::Callback on_change);
  // For any thread. With no link the report is dropped, since the node repeats it after its next Hello.
  void send(Report report) override;

  [[nodiscard]] bool is_linked() const { return phase_ >= Phase::welcomed; }
  // Why not.
  [[nodiscard]] const net::Closure& trouble() const { return trouble_; }
  // Cuts short the pause between two attempts.
  void hurry();
  [[nodiscard]] net::Callee callee() const {
    return callee_for(self_, controller_, trust::kControllerTlsName);
  }

 private:
  enum class Phase : std::uint8_t { pausing, calling, welcomed, greeted };

  void call();
  void hear(const std::string& message);
  void take(const net::down::Terms& terms);
  void take(const net::down::Renewal& renewal);
  void beat();
  void expect_word_within(Millis patience);
  void lose(net::Closure closure);
  void tell(const net::Up& message);

  Exchange& exchange_;
  trust::HostFolder& self_;
  net::Address controller_;
  net::up::Greeting greeting_;
  wire::OrderSink* node_ = nullptr;
  host::Callback on_change_;

  std::unique_ptr<net::Stream> stream_;
  Phase phase_ = Phase::pausing;
  net::Closure trouble_{net::Closure::Kind::lost, "it has not answered yet"};
  Millis beat_every_{0};
  Millis pause_{0};
  host::Clock::time_point called_at_;
  std::minstd_rand jitter_{std::random_device{}()};
  host::Timer next_timer_;  // for the next beat, or the next attempt
  host::Timer silence_timer_;
};

}  // namespace allot::cluster
