#include "mpi_server/server.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/overloaded.h"
#include "mpi_server/pmix_service.h"

namespace allot::mpi_server {

Server::Server(host::EventLoop& loop, Inheritance inheritance)
    : loop_(loop), inheritance_(std::move(inheritance)), uplink_(inheritance_.uplink) {}

void Server::serve() {
  const host::Watch hub{loop_, inheritance_.uplink, EPOLLIN, [this] { hear_hub(); }};
  uplink_.send(mpi::Hello{});
  while (!over_) loop_.turn();
  if (pmix_ == Pmix::running) pmix::stop();
}

void Server::hear_hub() {
  over_ = !uplink_.read_more();
  const auto fence_done = [&](mpi::Fence& fence) {
    if (fence.service == mpi::Service::pmi && pmi_) pmi_->fence_done(fence.data);
    if (fence.service == mpi::Service::pmix && has_pmix()) pmix::fence_done(std::move(fence));
  };
  const auto fetch = [&](mpi::Fetch& wanted) {
    if (has_pmix()) pmix::fetch(wanted);
  };
  const auto fetched = [&](mpi::Fetched& answer) {
    if (has_pmix()) pmix::fetched(std::move(answer));
  };
  while (auto message = uplink_.next()) {
    std::visit(Overloaded{[&](mpi::World& world) { begin(std::move(world)); }, fence_done, fetch, fetched},
               *message);
  }
}

void Server::begin(mpi::World world) {
  world_ = std::move(world);
  const auto own = std::find_if(world_.nodes.begin(), world_.nodes.end(),
                                [&](const mpi::NodeRanks& node) { return node.name == inheritance_.node; });
  if (own == world_.nodes.end()) return uplink_.send(mpi::Trouble{"the step has no ranks here"});
  node_ = static_cast<std::size_t>(own - world_.nodes.begin());
  pmi_.emplace(world_, node_,
               mpi::PmiService::Outlets{std::bind_front(&Uplink::send, &uplink_),
                                        std::bind_front(&Server::tell_rank, this)});
  for (const auto& [rank, fd] : inheritance_.pmi_sockets) {
    PmiSocket& socket = pmi_sockets_[rank];
    socket.fd.reset(fd);
    socket.watch.emplace(loop_, fd, EPOLLIN, [this, rank = rank] { hear_rank(rank); });
  }
  if (inheritance_.listener >= 0)
    first_caller_.emplace(loop_, inheritance_.listener, EPOLLIN, [this] { has_pmix(); });
}

void Server::hear_rank(std::uint32_t rank) {
  std::array<char, 4096> chunk;
  const ssize_t count = ::recv(pmi_sockets_[rank].fd.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  using Verdict = mpi::PmiService::Verdict;
  const Verdict verdict =
      count > 0 ? pmi_->hear(rank, {chunk.data(), static_cast<std::size_t>(count)}) : Verdict::hang_up;
  if (verdict == Verdict::hang_up) pmi_sockets_.erase(rank);
  if (verdict != Verdict::aborted) return;
  pmi_sockets_[rank].watch.reset();
  pmi_sockets_[rank].hang_up.emplace(loop_).set(mpi::abort_delay(world_),
                                                [this, rank] { pmi_sockets_.erase(rank); });
}

// A rank reads each answer before it asks again. One that lets them pile up must not hold up the others.
void Server::tell_rank(std::uint32_t rank, std::string_view bytes) {
  const auto socket = pmi_sockets_.find(rank);
  if (socket == pmi_sockets_.end()) return;
  const int fd = socket->second.fd.get();
  if (::send(fd, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL) != std::ssize(bytes))
    ::shutdown(fd, SHUT_RDWR);
}

bool Server::has_pmix() {
  if (pmix_ == Pmix::unused && first_caller_) {
    first_caller_.reset();
    const auto started = pmix::start({world_, node_, inheritance_.listener, inheritance_.folder, uplink_});
    pmix_ = started ? Pmix::running : Pmix::failed;
    if (!started) uplink_.send(mpi::Trouble{started.error().message});
  }
  return pmix_ == Pmix::running;
}

}  // namespace allot::mpi_server
