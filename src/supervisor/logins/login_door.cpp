#include "supervisor/logins/login_door.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <cstdio>

#include "wire/unix_socket.h"

namespace allot::supervisor {

LoginDoor::LoginDoor(host::EventLoop& loop, const host::RunFolder& folder, RunningJob& run)
    : loop_(loop), folder_(folder), run_(run) {
  auto listener = wire::listen_unix(folder.login_socket(), 0600);
  if (!listener) {
    std::fprintf(stderr, "no ssh session can join a job: %s\n", listener.error().message.c_str());
    return;
  }
  listener_ = std::move(*listener);
  ::fcntl(listener_.get(), F_SETFL, O_NONBLOCK);
  watch_.emplace(loop, listener_.get(), EPOLLIN, [this] { accept(); });
}

void LoginDoor::accept() {
  Fd socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
  ucred peer{};
  socklen_t size = sizeof peer;
  if (!socket || !can_spare(socket) || ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return;
  // One that waited for us in vain has left, and its id may be another's by now.
  if (pollfd left{socket.get(), POLLRDHUP, 0}; ::poll(&left, 1, 0) != 0) return;
  const auto caller = callers_.emplace(callers_.end());
  caller->pid = peer.pid;
  caller->channel.emplace(loop_, std::move(socket), [this, caller] { hear(caller); });
}

void LoginDoor::hear(std::list<Caller>::iterator caller) {
  using Kind = host::LoginRequest::Kind;
  const auto request = caller->channel->receive<host::LoginRequest>();
  if (caller->channel->closed()) {
    callers_.erase(caller);
    return;
  }
  if (!request) return;
  host::LoginAnswer answer = run_.answer_login();
  if (request->kind == Kind::leave) run_.measure_sessions();
  if (request->kind == Kind::join && answer.standing == host::Standing::running)
    return join(*caller, std::move(answer));
  caller->channel->send(answer);
}

void LoginDoor::join(Caller& caller, host::LoginAnswer answer) {
  const pid_t leader = host::find_process(caller.pid).value_or(host::Process{}).parent;
  auto variables = leader > 1 ? run_.take_in_session(leader, folder_)
                              : fail("sshd's process is not in the agent's PID namespace");
  if (!variables) {
    answer.failure = variables.error().message;
    return caller.channel->send(answer);
  }
  answer.variables = std::move(*variables);
  answer.has_mounts = run_.mounts() >= 0;
  caller.channel->send(answer, Fd{::fcntl(run_.mounts(), F_DUPFD_CLOEXEC, 0)});
}

}  // namespace allot::supervisor
