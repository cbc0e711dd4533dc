// The daemon's event loop: it takes commands' calls on the local socket, and vouches for who made them.
#pragma once

#include <functional>
#include <memory>

#include "base/os/fd.h"
#include "wire/links.h"

namespace allot::daemon {

// Takes over the connection of a call::Attach or a call::Tunnel.
using Porter = std::function<void(Identity caller, wire::Call call, Fd connection)>;

// It must outlive whoever holds the answer to one of its calls.
class Door {
 public:
  // From here on SIGTERM and SIGINT end run(), and not the process.
  Door();
  ~Door();

  // A daemon that is not root serves only its own user and root. `controller` must last until run() returns.
  void open(Fd listener, wire::CallSink& controller, Porter porter);
  // Calls `then` from run() once the pipe has no writer left.
  void on_end_of(Fd pipe, std::function<void()> then);

  void run();
  // Any thread may call this. Short answers that are already finished still go out.
  void stop();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace allot::daemon
