#include "cli/sbcast/transfer.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "base/text/strings.h"
#include "cli/common/attach.h"

namespace allot::cli::sbcast {
namespace {

namespace session = wire::session;

constexpr std::size_t kChunkBytes = 128 << 10;

class Receiver {
 public:
  Receiver(std::string node, wire::Connection connection, Seconds patience)
      : node_(std::move(node)), connection_(std::move(connection)), patience_(patience) {
    const timeval limit{.tv_sec = patience.count()};
    ::setsockopt(connection_.fd(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  }

  // A node that has hung up has said why, which the next wait finds.
  [[nodiscard]] Result<> send(const session::ToSupervisor& message) {
    const auto sent = connection_.send(message);
    return sent || sent.error().system_code != EAGAIN ? Result<>{} : silence();
  }

  [[nodiscard]] Result<> send_bytes(const std::string& bytes) {
    ALLOT_TRY(await_in_flight(session::kHelperWindowBytes - bytes.size()));
    in_flight_bytes_ += bytes.size();
    return send(session::ToHelper{bytes});
  }

  [[nodiscard]] Result<> await_in_flight(std::uint64_t most_bytes) {
    while (in_flight_bytes_ > most_bytes) ALLOT_TRY(next());
    return {};
  }

  template <class Awaited>
  [[nodiscard]] Result<> await() {
    while (true) {
      const auto message = next();
      ALLOT_TRY(message);
      if (std::holds_alternative<Awaited>(*message)) return {};
    }
  }

 private:
  Result<session::FromSupervisor> next() {
    auto message = connection_.receive<session::FromSupervisor>(patience_);
    if (!message && message.error().system_code == ETIMEDOUT) return silence();
    if (!message) return fail(node_ + ": the connection was lost; has the job ended?");
    if (const auto* failed = std::get_if<session::Failed>(&*message))
      return fail(fmt::format("{}: {}", node_, printable(failed->message)));
    if (const auto* took = std::get_if<session::HelperTook>(&*message))
      in_flight_bytes_ -= std::min(took->bytes, in_flight_bytes_);
    return message;
  }

  [[nodiscard]] tl::unexpected<Error> silence() const {
    return fail(fmt::format("{}: no progress in {} s; --timeout allows more", node_, patience_.count()));
  }

  std::string node_;
  wire::Connection connection_;
  Seconds patience_;
  std::uint64_t in_flight_bytes_ = 0;
};

// All nodes look for an existing file before any has written one, since they may share a file system.
Result<std::vector<Receiver>> open_everywhere(const Transfer& transfer) {
  auto connections = attach_all(transfer.run, transfer.nodes);
  ALLOT_TRY(connections);
  std::vector<Receiver> receivers;
  receivers.reserve(transfer.nodes.size());
  for (std::size_t i = 0; i < transfer.nodes.size(); ++i) {
    receivers.emplace_back(transfer.nodes[i], std::move((*connections)[i]), transfer.patience);
    ALLOT_TRY(receivers.back().send(transfer.file));
  }
  for (Receiver& receiver : receivers) ALLOT_TRY(receiver.await<session::FileOpened>());
  return receivers;
}

}  // namespace

Result<> send_file(const Transfer& transfer) {
  auto receivers = open_everywhere(transfer);
  ALLOT_TRY(receivers);
  std::string chunk;
  for (std::uint64_t left = transfer.file.size_bytes; left > 0; left -= chunk.size()) {
    chunk.resize(std::min<std::uint64_t>(left, kChunkBytes));
    const ssize_t count = ::read(transfer.source, chunk.data(), chunk.size());
    if (count < 0) return fail_errno("cannot read the file");
    if (count == 0) return fail("the file became shorter while it was being sent");
    chunk.resize(static_cast<std::size_t>(count));
    for (Receiver& receiver : *receivers) ALLOT_TRY(receiver.send_bytes(chunk));
  }
  for (Receiver& receiver : *receivers) ALLOT_TRY(receiver.await_in_flight(0));
  for (Receiver& receiver : *receivers) ALLOT_TRY(receiver.send_bytes("."));
  for (Receiver& receiver : *receivers) ALLOT_TRY(receiver.await<session::FileWritten>());
  return {};
}

}  // namespace allot::cli::sbcast
