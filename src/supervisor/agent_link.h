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

 private:
  void accept();
  void hear();

  host::EventLoop& loop_;
  const host::RunFolder& folder_;
  Fd listener_;
  host::Watch listener_watch_;
  Handler handler_;
  std::optional<host::Channel> agent_;
  std::string reports_;  // all so far, as frames
};

}  // namespace allot::supervisor
