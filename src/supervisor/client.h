// One connection from srun, salloc, sstat or sbcast. wire/session.h gives the protocol.
#pragma once

#include "supervisor/helpers/file_transfer.h"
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
    file,
    refused,
  };

  void hear();
  void handle_first(session::ToSupervisor message);
  void handle_for_step(const session::ToSupervisor& message);
  [[nodiscard]] Result<> receive_file();
  void handle_for_file(const session::ToSupervisor& message);
  void resume_step();
  void refuse(std::string why);
  void send(const session::FromSupervisor& message) { channel_.send(message); }

  host::EventLoop& loop_;
  RunningJob& run_;
  host::Channel channel_;
  Relay relay_;
  session::ReceiveFile file_;
  std::optional<FileTransfer> transfer_;
  Purpose purpose_ = Purpose::undecided;
  StepId step_{};
  bool told_of_stop_ = false;
};

}  // namespace allot::supervisor
