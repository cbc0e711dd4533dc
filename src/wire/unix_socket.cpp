#include "wire/unix_socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

namespace allot::wire {
namespace {

// A long path is reached through its folder's descriptor, which must stay open while the address is used.
struct Address {
  sockaddr_un name{.sun_family = AF_UNIX, .sun_path = {}};
  Fd folder;

  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&name); }
};

Result<Address> address_of(const std::string& path) {
  Address address;
  std::string reachable = path;
  if (const auto slash = path.rfind('/'); path.size() >= sizeof address.name.sun_path && slash != path.npos) {
    address.folder.reset(::open(path.substr(0, slash + 1).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!address.folder) return fail_errno(path);
    reachable = "/proc/self/fd/" + std::to_string(address.folder.get()) + path.substr(slash);
  }
  if (reachable.size() >= sizeof address.name.sun_path) {
    errno = ENAMETOOLONG;
    return fail_errno(path);
  }
  reachable.copy(address.name.sun_path, reachable.size());
  return address;
}

Result<std::vector<GroupId>> peer_groups(int socket) {
  static_assert(sizeof(GroupId) == sizeof(gid_t));
  std::vector<GroupId> groups(32);
  auto bytes = static_cast<socklen_t>(groups.size() * sizeof(gid_t));
  while (::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &bytes) != 0) {
    if (errno != ERANGE) return fail_errno("SO_PEERGROUPS");
    groups.resize(bytes / sizeof(gid_t));  // the kernel has said how much it needs
  }
  groups.resize(bytes / sizeof(gid_t));
  return groups;
}

}  // namespace

Result<Fd> connect_unix(const std::string& path) {
  const auto address = address_of(path);
  ALLOT_TRY(address);
  Fd socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (!socket) return fail_errno("socket");
  while (::connect(socket.get(), address->get(), sizeof address->name) != 0) {
    if (errno != EINTR) return fail_errno(path);
  }
  return socket;
}

Result<Fd> listen_unix(const std::string& path, unsigned permissions) {
  const auto address = address_of(path);
  ALLOT_TRY(address);
  Fd socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (!socket) return fail_errno("socket");
  if (struct stat old{}; ::lstat(path.c_str(), &old) == 0 && S_ISSOCK(old.st_mode)) ::unlink(path.c_str());
  // Nobody can connect before listen(), so the permissions are in place in time.
  if (::bind(socket.get(), address->get(), sizeof address->name) != 0 ||
      ::chmod(path.c_str(), permissions) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    return fail_errno(path);
  }
  return socket;
}

Result<Identity> peer_identity(int socket) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) {
    return fail_errno("SO_PEERCRED");
  }
  auto groups = peer_groups(socket);
  ALLOT_TRY(groups);
  return Identity{UserId{credentials.uid}, GroupId{credentials.gid}, std::move(*groups)};
}

}  // namespace allot::wire
