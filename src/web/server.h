// HTTP/1.1 on one thread, with limits on what a client can make it hold or wait for.
#pragma once

#include <vector>

#include "base/time.h"
#include "web/http.h"

namespace allot::web {

inline constexpr std::size_t kMostHeaderBytes = 16 << 10;  // cookies of other programs on localhost count too
inline constexpr std::size_t kMostBodyBytes = 1024;        // no request needs one
// With so many open, a new one takes the place of the one that has waited longest for its client.
inline constexpr std::size_t kMostConnections = 256;
inline constexpr Seconds kClientPatience{15};  // for a whole request, and for a response to be taken
inline constexpr Seconds kAnswerPatience{30};

struct Endpoint {
  std::string address;  // "127.0.0.1" or "::1"
  std::uint16_t port = 0;
  bool is_loopback = true;
};

using Headers = std::vector<std::pair<std::string, std::string>>;
// It is called on the server's thread, and so must not wait.
using Handler = std::function<void(const Request&, Respond)>;

class Server {
 public:
  // Port 0 is any that is free. An Error has the system's code.
  [[nodiscard]] static Result<std::unique_ptr<Server>> listen(const std::string& address, std::uint16_t port);
  virtual ~Server() = default;

  [[nodiscard]] virtual Endpoint endpoint() const = 0;
  // Until SIGINT or SIGTERM, which are caught from listen() on. Every response gets the headers. The server
  // must outlive each Respond that it has handed out.
  virtual void run(Handler handler, Headers headers) = 0;
};

}  // namespace allot::web
