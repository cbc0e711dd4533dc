#include "supervisor/nursery.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "host/io/channel.h"

namespace allot::supervisor {
namespace {

struct Request {
  std::string folder_name;
  std::vector<Fd> passed;
};

std::optional<Request> next_request(int agent) {
  Request request;
  std::array<char, NAME_MAX> name{};
  ssize_t size = 0;
  while ((size = host::receive_passed(agent, name, request.passed)) < 0 && errno == EAGAIN) {
    pollfd readable{agent, POLLIN, 0};
    ::poll(&readable, 1, -1);
  }
  if (size <= 0) return std::nullopt;
  request.folder_name.assign(name.data(), static_cast<std::size_t>(size));
  return request;
}

// So that `ps` tells which run a supervisor has.
void show_name(std::span<char> room, std::string_view name) {
  std::fill(room.begin(), room.end(), '\0');
  name.copy(room.data(), room.size());
}

}  // namespace

std::optional<Inheritance> serve_as_nursery(Fd agent, char* argument) {
  const std::string spool(argument, std::string_view{argument}.rfind('/') + 1);
  const std::span<char> room{argument + spool.size(), std::strlen(argument) - spool.size()};
  show_name(room, "");
  std::signal(SIGCHLD, SIG_IGN);  // the agent learns of a supervisor's end through its socket
  while (auto request = next_request(agent.get())) {
    errno = EMFILE;  // the one reason for descriptors not to arrive
    const pid_t child = request->passed.size() == 2 ? ::fork() : -1;
    const int error = child < 0 ? errno : 0;
    if (child == 0) {
      ::setsid();
      show_name(room, request->folder_name);
      return Inheritance{host::RunFolder{spool + request->folder_name}, std::move(request->passed[0]),
                         std::move(request->passed[1])};
    }
    request.reset();
    ::send(agent.get(), &error, sizeof error, MSG_NOSIGNAL);
  }
  return std::nullopt;
}

}  // namespace allot::supervisor
