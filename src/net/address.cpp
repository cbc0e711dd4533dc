#include "net/address.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/text/strings.h"

namespace allot::net {
namespace {

constexpr std::size_t kLongestName = 253;

using Found = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Result<Found> look_up(const Address& address, int socket_type) {
  const addrinfo wanted{.ai_socktype = socket_type};
  addrinfo* found = nullptr;
  const int error =
      ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &wanted, &found);
  if (error != 0) return fail(address.host + ": " + ::gai_strerror(error));
  return Found{found, ::freeaddrinfo};
}

std::string number_of(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> number{};
  ::getnameinfo(address, size, number.data(), number.size(), nullptr, 0, NI_NUMERICHOST);
  return number.data();
}

bool is_host(std::string_view text) {
  return !text.empty() && text.size() <= kLongestName &&
         to_lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:") == std::string::npos;
}

}  // namespace

Result<Address> Address::parse(std::string_view text, std::uint16_t usual_port) {
  text = trim(text);
  std::string_view host = text;
  std::optional<std::string_view> port;
  if (const auto end = text.find("]:"); text.starts_with('[') && (end != text.npos || text.ends_with(']'))) {
    host = text.substr(1, std::min(end, text.size() - 1) - 1);
    if (end != text.npos) port = text.substr(end + 2);
  } else if (std::count(text.begin(), text.end(), ':') == 1) {
    std::tie(host, port) = cut(text, ':');
  }
  const std::uint32_t number = port ? parse_u32(*port).value_or(0) : usual_port;
  if (!is_host(host) || number == 0 || number > UINT16_MAX) {
    return fail(fmt::format("'{}' is not an address; write it as in head, head:{} or 10.0.0.1",
                            printable(text), usual_port));
  }
  if (host.find_first_not_of("0.:") == host.npos)
    return fail(fmt::format(
        "other hosts cannot call {}; give the name or number that they reach this host by", host));
  return Address{std::string{host}, static_cast<std::uint16_t>(number)};
}

std::string Address::text() const {
  return host.find(':') == host.npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

Result<std::string> own_number_towards(const Address& peer) {
  const auto found = look_up(peer, SOCK_DGRAM);
  ALLOT_TRY(found);
  for (const addrinfo* each = found->get(); each != nullptr; each = each->ai_next) {
    const Fd probe{::socket(each->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    sockaddr_storage own{};
    socklen_t size = sizeof own;
    auto* own_address = reinterpret_cast<sockaddr*>(&own);
    if (::connect(probe.get(), each->ai_addr, each->ai_addrlen) == 0 &&
        ::getsockname(probe.get(), own_address, &size) == 0)
      return number_of(own_address, size);
  }
  return fail_errno("cannot find a way to " + peer.host);
}

Result<std::vector<Fd>> listen_on(const Address& address) {
  const auto found = look_up(address, SOCK_STREAM);
  ALLOT_TRY(found);
  std::vector<Fd> sockets;
  for (const addrinfo* each = found->get(); each != nullptr; each = each->ai_next) {
    Fd socket{::socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    const int yes = 1;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (::bind(socket.get(), each->ai_addr, each->ai_addrlen) == 0 && ::listen(socket.get(), SOMAXCONN) == 0)
      sockets.push_back(std::move(socket));
  }
  if (sockets.empty()) return fail_errno("cannot listen on " + address.text());
  return sockets;
}

Address peer_address(int socket) {
  sockaddr_in6 peer{};  // both families have the port in one place
  socklen_t size = sizeof peer;
  auto* general = reinterpret_cast<sockaddr*>(&peer);
  if (::getpeername(socket, general, &size) != 0) return {};
  return {number_of(general, size), ntohs(peer.sin6_port)};
}

Result<> check_can_listen(const Address& address) {
  ALLOT_TRY(listen_on(address));
  return {};
}

bool is_loopback(const Address& address) {
  const auto found = look_up(address, SOCK_STREAM);
  for (const addrinfo* each = found ? found->get() : nullptr; each != nullptr; each = each->ai_next) {
    const std::string number = number_of(each->ai_addr, each->ai_addrlen);
    if (!number.starts_with("127.") && number != "::1") return false;
  }
  return found.has_value();
}

}  // namespace allot::net
