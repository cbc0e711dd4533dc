#include "mpi_server/listener.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::mpi_server {
namespace {

constexpr std::size_t kMaxTableBytes = 256 << 20;

std::atomic<int> lent_listener = -1;
std::atomic<bool> admitting = false;

struct Ends {
  sockaddr_in caller{};
  sockaddr_in own{};
};

// The owner of the caller's socket. One that has been closed has none, though the kernel then names root.
std::optional<uid_t> owner_by_netlink(const Ends& ends) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
            {.sdiag_family = AF_INET,
             .sdiag_protocol = IPPROTO_TCP,
             .id = {.idiag_sport = ends.caller.sin_port,
                    .idiag_dport = ends.own.sin_port,
                    .idiag_src = {ends.caller.sin_addr.s_addr},
                    .idiag_dst = {ends.own.sin_addr.s_addr},
                    .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } answer{};
  const Fd kernel{::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)};
  const bool answered = ::send(kernel.get(), &request, sizeof request, 0) == sizeof request &&
                        ::recv(kernel.get(), &answer, sizeof answer, 0) == sizeof answer &&
                        answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  if (!answered || answer.body.idiag_state != TCP_ESTABLISHED) return std::nullopt;
  return answer.body.idiag_uid;
}

// The same, slowly, for a kernel without the module for that.
std::optional<uid_t> owner_by_table(const Ends& ends) {
  constexpr std::size_t kUserColumn = 6;
  const std::string start = fmt::format("{:08X}:{:04X} {:08X}:{:04X} {:02X} ", ends.caller.sin_addr.s_addr,
                                        ntohs(ends.caller.sin_port), ends.own.sin_addr.s_addr,
                                        ntohs(ends.own.sin_port), int{TCP_ESTABLISHED});
  const std::string table = read_file("/proc/net/tcp", kMaxTableBytes).value_or("");
  const std::size_t at = table.find(start);
  if (at == table.npos) return std::nullopt;
  const auto columns = split(cut(std::string_view{table}.substr(at), '\n').first, ' ');
  return columns.size() > kUserColumn ? parse_u32(columns[kUserColumn]) : std::nullopt;
}

bool is_from_own_user(int connection) {
  Ends ends;
  socklen_t size = sizeof(sockaddr_in);
  if (::getpeername(connection, reinterpret_cast<sockaddr*>(&ends.caller), &size) != 0 ||
      ::getsockname(connection, reinterpret_cast<sockaddr*>(&ends.own), &size) != 0) {
    return false;
  }
  const auto owner = owner_by_netlink(ends);
  return (owner ? owner : owner_by_table(ends)) == ::geteuid();
}

}  // namespace

void lend_listener(int listener) { lent_listener = listener; }

bool listener_was_taken() { return lent_listener < 0; }

void admit_callers() {
  admitting = true;
  admitting.notify_all();
}

}  // namespace allot::mpi_server

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones
extern "C" int listen(int socket, int backlog) noexcept {
  const int lent = allot::mpi_server::lent_listener.exchange(-1);
  if (lent >= 0 && ::dup3(lent, socket, O_CLOEXEC) < 0) return -1;
  return static_cast<int>(::syscall(SYS_listen, socket, backlog));
}

extern "C" int accept(int listener, sockaddr* address, socklen_t* size) {
  allot::mpi_server::admitting.wait(false);
  const int connection = ::accept4(listener, address, size, SOCK_CLOEXEC);
  if (connection < 0 || allot::mpi_server::is_from_own_user(connection)) return connection;
  ::close(connection);
  errno = ECONNABORTED;
  return -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
