// Takes commands' calls to the controller, and vouches for their callers.
#pragma once

#include <map>

#include "cluster/member/uplink.h"

namespace allot::cluster {

class CallRelay final : public wire::CallSink {
 public:
  // Refers to both.
  CallRelay(Exchange& exchange, Uplink& uplink) : exchange_(exchange), uplink_(uplink) {}

  // For any thread. A call that finds no link waits for one attempt to make it.
  void call(Identity caller, wire::Call call, std::shared_ptr<wire::ReplySink> answer) override;
  void hang_up(std::shared_ptr<wire::ReplySink> answer) override;

  void link_changed();

 private:
  using Sink = std::shared_ptr<wire::ReplySink>;

  void place(const Sink& answer, std::string message);
  void hear(const Sink& answer, const std::string& message);
  void give_up(const Sink& answer, const net::Closure& closure);

  Exchange& exchange_;
  Uplink& uplink_;
  std::map<Sink, std::string> waiting_;
  std::map<Sink, std::unique_ptr<net::Stream>> placed_;
};

}  // namespace allot::cluster
