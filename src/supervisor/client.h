// One connection from srun, salloc or sstat. wire/session.h gives the protocol.
#pragma once

#include "supervisor/run.h"

namespace allot::supervisor {

class Client {
 public:
  Client(host::EventLoop& loop, RunningJob& run, Fd connection);

  // To be called after the run has settled. Says whether this client is done with, and can be destroyed.
  [[nodiscard]] bool settle();

 private:
  enum class Purpose : std::uint8_t {
    undecided,  // also for usage queries
    hold,
    let_go,  // held, and has said Finish
    step,
    refused,
  };

  void hear();
  void handle_first(session::ToSupervisor message);
  void handle_for_step(const session::ToSupervisor& message);
  void refuse(std::string why);
  void send(const session::FromSupervisor& message) { channel_.send(message); }

  RunningJob& run_;
  host::Channel channel_;
  Relay relay_;
  Purpose purpose_ = Purpose::undecided;
  StepId step_{};
  bool told_of_stop_ = false;
};

}  // namespace allot::supervisor
