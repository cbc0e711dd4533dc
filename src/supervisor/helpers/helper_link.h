// The supervisor's end of the stream between a command and a helper: see wire/session.h. The supervisor may
// be root, so it passes the bytes on unread.
#pragma once

#include "host/io/channel.h"
#include "wire/session.h"

namespace allot::supervisor {

namespace session = wire::session;

class HelperLink {
 public:
  // `on_readable` is called while listening, if read() has something to say. It may destroy the link.
  HelperLink(host::EventLoop& loop, host::Channel& command, Fd socket, host::Callback on_readable);

  // False if the command has overrun its window.
  [[nodiscard]] bool feed(std::string_view bytes);
  // Empty if there is nothing now, and nothing at all once the helper has closed its end.
  [[nodiscard]] std::optional<std::string> read();
  void listen(bool listening);

 private:
  void write_some();
  void await_events();

  host::Channel& command_;
  Fd socket_;
  host::Watch watch_;
  std::string unwritten_;
  bool listening_ = true;
  bool closed_ = false;
};

struct SocketPair {
  Fd ours;
  Fd theirs;
};

// Of stream sockets that block, and close on exec.
[[nodiscard]] Result<SocketPair> make_socket_pair();

}  // namespace allot::supervisor
