// One gRPC call, as two streams of messages. For the thread of its network's loop.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace allot::net {

struct Closure {
  enum class Kind : std::uint8_t {
    ended,    // by the other side
    lost,     // or never connected
    refused,  // by the server, which would refuse it again
  };
  Kind kind = Kind::ended;
  std::string why;  // safe for a terminal
};

// Destroying it closes the call, after what has been sent, and no handler is called from then on. A handler
// may do that.
class Stream {
 public:
  struct Handlers {
    std::function<void(const std::string& message)> on_message;
    std::function<void(const Closure&)> on_close;  // after the last message. A server cannot tell why.
    std::function<void()> on_drained;              // all has been sent; may be empty
  };

  virtual ~Stream() = default;

  // Nothing is read before this. It may be called again.
  virtual void listen(Handlers handlers) = 0;
  // While it is paused, the other side is held up by flow control.
  virtual void pause(bool paused) = 0;

  // Queues without limit.
  virtual void send(std::string message) = 0;
  [[nodiscard]] virtual std::size_t unsent_bytes() const = 0;

  // These close it, and call no handler. The first is for a server. The second drops what is unsent, and a
  // client's next call to that address gets a new connection.
  virtual void refuse(const std::string& why) = 0;
  virtual void abandon() = 0;
};

}  // namespace allot::net
