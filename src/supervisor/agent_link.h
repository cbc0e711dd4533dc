// The supervisor's end of host/supervision.h. Agents come and go; reports wait for them in the journal.
#pragma once

#include "host/io/channel.h"
#include "host/spool.h"

namespace allot::supervisor {

class AgentLink {
 public:
  // `connection` is empty but for Adopt.
  using Handler = std::function<void(host::Instruction instruction, Fd connection)>;

  AgentLink(host::EventLoop& loop, const host::RunFolder& folder, Fd listener, Handler handler);

  void report(const host::Record& record);
  // Some reports are known only here, since the disk is full. They are tried again until the agent has
  // removed the run's folder, and each new agent hears them.
  [[nodiscard]] bool has_unsaved() const { return !unsaved_.empty(); }

 private:
  [[nodiscard]] Result<> save();
  void accept();
  void hear();

  host::EventLoop& loop_;
  const host::RunFolder& folder_;
  Fd listener_;
  host::Watch listener_watch_;
  Handler handler_;
  std::optional<host::Channel> agent_;
  std::string reports_;  // all so far, as frames
  std::vector<host::Record> unsaved_;
  host::Timer retry_{loop_};
};

}  // namespace allot::supervisor
