// One connection from srun, salloc, sstat or sbcast. wire/session.h gives the protocol.
#pragma once

#include "supervisor/helpers/file_transfer.h"
#include "supervisor/run.h"

namespace allot::supervisor {

class Client {
 public:
  // `held_by_all` counts the bytes of the messages that the run's clients have sent and we have yet to act
  // on. They are in no job's cgroup, so the client that takes them past a limit is cut off.
  Client(host::EventLoop& loop, RunningJob& run, Fd connection, std::size_t& held_by_all);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { held_by_all_ -= held_; }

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
  void count_held_bytes();
  void handle_first(session::ToSupervisor message);
  void handle_for_step(const session::ToSupervisor& message);
  [[nodiscard]] Result<> receive_file();
  void handle_for_file(const session::ToSupervisor& message);
  void resume_step();
  void refuse(std::string why);
  void send(const session::FromSupervisor& message) { channel_.send(message); }

  host::EventLoop& loop_;
  RunningJob& run_;
  std::size_t& held_by_all_;
  std::size_t held_ = 0;
  host::Channel channel_;
  Relay relay_;
  session::ReceiveFile file_;
  std::optional<FileTransfer> transfer_;
  Purpose purpose_ = Purpose::undecided;
  StepId step_{};
  bool told_of_stop_ = false;
};

}  // namespace allot::supervisor
