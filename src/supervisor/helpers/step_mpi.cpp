#include "supervisor/helpers/step_mpi.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/os/starting.h"
#include "host/process/programs.h"
#include "supervisor/launch/user.h"

namespace allot::supervisor {
namespace {

constexpr std::size_t kBacklogBytes = 512 << 10;
// More reads than it takes to empty a socket.
constexpr int kCatchUpReads = 128;
constexpr Seconds kTidyPatience{5};

std::string server_program() { return host::beside_own_program("allot-mpi"); }

// It keeps all signals blocked, since those to the step are meant for the tasks. It has no environment, since
// the daemon's is not the user's to see, and the job's may name other libraries. It exits with the error's
// number.
[[noreturn]] void become_server(const Identity& owner, std::vector<std::string> command,
                                const std::vector<int>& kept) {
  ::setpgid(0, 0);
  drop_oom_protection();
  if (const auto became = become_keeping(owner, kept); !became) ::_exit(EPERM);
  for (const int fd : kept) ::fcntl(fd, F_SETFD, 0);
  if (!kept.empty()) {
    ::dup2(kept.front(), STDIN_FILENO);
    ::close(kept.front());
  }
  std::array<char*, 1> environment{};
  ::execve(command.front().c_str(), pointers_to(command).data(), environment.data());
  ::_exit(errno);
}

std::string complaint_about(ExitStatus exit) {
  constexpr int kLoaderFailed = 127;
  if (exit.signal != 0) return fmt::format("the step's MPI server died: {}", ::strsignal(exit.signal));
  return fmt::format("cannot run the MPI server {}: {}", server_program(),
                     exit.code == kLoaderFailed ? "a library is missing; is libpmix installed on this node?"
                                                : std::strerror(exit.code));
}

}  // namespace

StepMpi::StepMpi(host::EventLoop& loop, host::Channel& srun, Step step, MpiOffer offer)
    : loop_(loop), srun_(srun), step_(std::move(step)), offer_(std::move(offer)), patience_(loop) {
  srun_.send(session::FromSupervisor{session::MpiOffered{}});
}

void StepMpi::add_pmi_socket(std::uint32_t rank, Fd socket) { pmi_sockets_[rank].fd = std::move(socket); }

void StepMpi::all_tasks_added() {
  if (offer_.listener)
    listener_watch_.emplace(loop_, offer_.listener.get(), EPOLLIN, [this] { start_server(); });
  for (auto& [rank, socket] : pmi_sockets_)
    socket.watch.emplace(loop_, socket.fd.get(), EPOLLIN, [this, rank = rank] { on_pmi_socket(rank); });
}

// Most often the task has just exited.
void StepMpi::on_pmi_socket(std::uint32_t rank) {
  char first = 0;
  if (::recv(pmi_sockets_[rank].fd.get(), &first, 1, MSG_PEEK | MSG_DONTWAIT) > 0) return start_server();
  pmi_sockets_.erase(rank);
}

void StepMpi::start_server() {
  const auto started = make_socket_pair().and_then([&](SocketPair stream) {
    std::vector<std::string> arguments{step_.assignment.node, std::to_string(offer_.listener.get())};
    std::vector<int> kept{stream.theirs.get()};
    if (offer_.listener) kept.push_back(offer_.listener.get());
    for (const auto& [rank, socket] : pmi_sockets_) {
      arguments.push_back(fmt::format("{}:{}", rank, socket.fd.get()));
      kept.push_back(socket.fd.get());
    }
    link_.emplace(loop_, srun_, std::move(stream.ours), [this] {
      pass_on();
      resume();
    });
    return spawn(std::move(arguments), kept);
  });
  listener_watch_.reset();
  offer_.listener.reset();
  pmi_sockets_.clear();
  phase_ = started ? Phase::serving : Phase::over;
  if (!started) step_.fail("cannot start the step's MPI server: " + started.error().message);
}

Result<> StepMpi::spawn(std::vector<std::string> arguments, const std::vector<int>& kept) {
  arguments.insert(arguments.begin(), {server_program(), offer_.folder});
  const auto birth = step_.fork();
  ALLOT_TRY(birth);
  if (birth->child == 0 && !birth->inside) ::_exit(EPERM);
  if (birth->child == 0)
    become_server(step_.assignment.launch.job.submission->owner, std::move(arguments), kept);
  process_ = birth->child;
  return {};
}

bool StepMpi::feed(std::string_view bytes) { return !link_ || link_->feed(bytes); }

void StepMpi::resume() {
  if (link_) link_->listen(srun_.unsent_bytes() < kBacklogBytes);
}

void StepMpi::catch_up() {
  for (int read = 0; read < kCatchUpReads && pass_on();) ++read;
}

bool StepMpi::pass_on() {
  auto bytes = link_ ? link_->read() : std::nullopt;
  if (!bytes || bytes->empty()) return false;
  srun_.send(session::FromSupervisor{session::FromHelper{std::move(*bytes)}});
  return true;
}

void StepMpi::reaped(const Reaped& process) {
  if (process.pid != process_) return;
  process_ = 0;
  patience_.cancel();
  const Phase before = phase_;
  phase_ = before == Phase::sweeping || process.exit.ok() ? Phase::over : Phase::killed;
  if (before == Phase::serving) step_.fail(complaint_about(process.exit));
}

bool StepMpi::wind_up() {
  if (phase_ == Phase::serving) {
    phase_ = Phase::dismissed;
    link_.reset();
    limit_time();
  } else if (phase_ == Phase::killed) {
    phase_ = spawn({}, {}) ? Phase::sweeping : Phase::over;
    if (phase_ == Phase::sweeping) limit_time();
  }
  return process_ == 0;
}

void StepMpi::limit_time() {
  ::kill(process_, SIGCONT);  // the job may have been suspended
  patience_.set(kTidyPatience, [this] { ::kill(process_, SIGKILL); });
}

}  // namespace allot::supervisor
