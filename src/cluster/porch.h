// What a member of a cluster does itself with the calls that come to its socket.
#pragma once

#include "cluster/tunnels.h"
#include "daemon/door.h"

namespace allot::cluster {

class Porch final : public wire::CallSink {
 public:
  struct Duties {
    wire::CallSink& controller;  // gets all other calls
    std::function<wire::HostState()> describe;
    host::Callback stop;  // if empty, the controller decides on that
  };

  // Refers to the first three.
  Porch(Exchange& exchange, agent::Agent& agent, Tunnels& tunnels, std::string own_name, Duties duties)
      : exchange_(exchange),
        agent_(agent),
        tunnels_(tunnels),
        own_name_(std::move(own_name)),
        duties_(std::move(duties)) {}

  // These three are for the door's thread.
  void call(Identity caller, wire::Call call, std::shared_ptr<wire::ReplySink> answer) override;
  void hang_up(std::shared_ptr<wire::ReplySink> answer) override {
    duties_.controller.hang_up(std::move(answer));
  }
  void take_over(Identity caller, wire::Call call, Fd connection);

 private:
  Exchange& exchange_;
  agent::Agent& agent_;
  Tunnels& tunnels_;
  std::string own_name_;
  Duties duties_;
};

// Opens the door, and returns when the daemon is told to stop. The exchange runs meanwhile.
void serve(Exchange& exchange, daemon::Door& door, Fd listener, Porch& porch, const host::Callback& on_ready);

}  // namespace allot::cluster
