#include "mpi_server/uplink.h"

#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/os/fd.h"

namespace allot::mpi_server {

void Uplink::send(const mpi::ToHub& message) {
  const std::string frame = wire::to_frame(message);
  const std::lock_guard lock{sending_};
  std::ignore = write_all(socket_, frame);  // read_more() finds out too
}

bool Uplink::read_more() {
  std::array<char, 65536> chunk;
  const ssize_t count = ::read(socket_, chunk.data(), chunk.size());
  if (count > 0) reader_.feed({chunk.data(), static_cast<std::size_t>(count)});
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<mpi::ToServer> Uplink::next() {
  auto message = reader_.next<mpi::ToServer>();
  if (!message) send(mpi::Trouble{message.error().message});
  return message ? std::move(*message) : std::nullopt;
}

}  // namespace allot::mpi_server
