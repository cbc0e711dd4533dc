// A command's end of a connection, for code that can afford to block.
#pragma once

#include <optional>

#include "base/os/fd.h"
#include "base/time.h"
#include "wire/framing.h"

namespace allot::wire {

class Connection {
 public:
  explicit Connection(Fd socket) : socket_(std::move(socket)) {}

  // Never raises SIGPIPE.
  template <class Message>
  [[nodiscard]] Result<> send(const Message& message) {
    return send_bytes(to_frame(message));
  }

  // Fails with ETIMEDOUT if the peer is silent for `patience`, and with ECONNRESET if it has closed.
  template <class Message>
  [[nodiscard]] Result<Message> receive(std::optional<Millis> patience) {
    while (true) {
      auto message = buffered<Message>();
      ALLOT_TRY(message);
      if (*message) return std::move(**message);
      ALLOT_TRY(read_more(patience));
    }
  }

  // For callers with a poll loop of their own: when fd() is readable call read_more() once, then buffered()
  // until it gives nothing.
  [[nodiscard]] int fd() const { return socket_.get(); }
  // Whatever was read and not yet received is lost.
  [[nodiscard]] Fd release() && { return std::move(socket_); }
  [[nodiscard]] Result<> read_more(std::optional<Millis> patience);
  template <class Message>
  [[nodiscard]] Result<std::optional<Message>> buffered() {
    return reader_.next<Message>();
  }

 private:
  [[nodiscard]] Result<> send_bytes(std::string_view bytes) const;

  Fd socket_;
  FrameReader reader_{kMaxReplyBytes};
};

}  // namespace allot::wire
