#include "host/process/chore.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/os/starting.h"
#include "base/text/strings.h"

namespace allot::host {
namespace {

constexpr std::size_t kReadBytes = 4096;
constexpr std::size_t kLineBytes = 200;
// A chore that floods its output must leave time for the rest of the loop.
constexpr int kReadsAtOnce = 16;
// The end of its output nearly always tells of its end. Looking is for a daemon that has inherited that.
constexpr Millis kLongestPause{100};
constexpr Seconds kKillPatience{1};

// After a fork() among threads, so it makes only system calls.
[[noreturn]] void become_chore(char* const* arguments, char* const* environment, int input, int output) {
  ::setsid();
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::dup2(input, STDIN_FILENO);
  ::closefrom(STDERR_FILENO + 1);
  std::ignore = ::chdir("/");
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execve(arguments[0], arguments, environment);
  const char* why = ::strerrordesc_np(errno);
  for (const char* piece : {static_cast<const char*>(arguments[0]), ": ", why})
    std::ignore = ::write(STDERR_FILENO, piece, std::strlen(piece));
  ::_exit(127);
}

// It may not have made its session yet.
void kill_group(pid_t leader) {
  ::kill(leader, SIGKILL);
  ::kill(-leader, SIGKILL);
}

std::string last_line(std::string_view output) {
  output = trim(output);
  std::string line = printable(trim(output.substr(output.rfind('\n') + 1)));
  std::replace(line.begin(), line.end(), '|', '/');  // which would break Slurm's listings
  if (line.size() <= kLineBytes) return line;
  std::size_t end = kLineBytes;
  while (end > 0 && (line[end] & 0xc0) == 0x80) --end;  // not within a character
  return line.substr(0, end) + "...";
}

}  // namespace

std::vector<std::string> chore_environment(const std::string& socket, const std::string& commands_dir) {
  return {"PATH=" + commands_dir + ":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
          "ALLOT_SOCKET=" + socket};
}

std::vector<std::string> chore_environment(const std::string& node, const std::string& socket,
                                           const std::string& commands_dir) {
  auto environment = chore_environment(socket, commands_dir);
  environment.push_back("SLURMD_NODENAME=" + node);
  return environment;
}

RunningChore::RunningChore(EventLoop& loop, const Chore& chore, Done done)
    : loop_(loop),
      name_(chore.name),
      outlives_us_(chore.outlives_us),
      kept_bytes_(chore.kept_bytes),
      done_(std::move(done)),
      look_timer_(loop),
      limit_timer_(loop) {
  if (const auto started = start(chore); !started) {
    limit_timer_.set(Millis{0}, [this, why = started.error().message] { conclude("cannot start: " + why); });
    return;
  }
  look_timer_.set(kLongestPause, [this] { look(); });
  // The steady clock counts nanoseconds, which overflow for centuries.
  limit_timer_.set(std::min<Seconds>(chore.timeout, std::chrono::years{100}),
                   [this, timeout = chore.timeout] { time_out(timeout); });
}

RunningChore::~RunningChore() {
  if (!alive() || outlives_us_) return;
  kill_group(pid_);
  for (Millis waited{0}; waited < kLongestPause && ::waitpid(pid_, nullptr, WNOHANG) == 0; ++waited)
    ::usleep(1000);
}

// Not posix_spawn(), which would wait for a program that lies on a hung file system.
Result<> RunningChore::start(const Chore& chore) {
  const auto input = file_holding(chore.input);
  ALLOT_TRY(input);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
  Fd ours{ends[0]};
  const Fd theirs{ends[1]};
  const auto arguments = pointers_to(chore.command);
  const auto environment = pointers_to(chore.environment);
  const pid_t child = ::fork();
  if (child < 0) return fail_errno("fork");
  if (child == 0) {
    if (!outlives_us_) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    become_chore(arguments.data(), environment.data(), input->get(), theirs.get());
  }
  pid_ = child;
  output_ = std::move(ours);
  ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  output_watch_.emplace(loop_, output_.get(), EPOLLIN, [this] {
    read_output();
    if (!output_) look();
  });
  return {};
}

void RunningChore::read_output() {
  std::array<char, kReadBytes> buffer{};
  for (int round = 0; output_ && round < kReadsAtOnce; ++round) {
    const ssize_t size = ::read(output_.get(), buffer.data(), buffer.size());
    if (size < 0) return;
    tail_.append(buffer.data(), static_cast<std::size_t>(size));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kept_bytes_));
    if (size > 0) continue;
    output_watch_.reset();
    output_.reset();
    pause_ = Millis{1};
  }
}

void RunningChore::look() {
  if (!alive()) return;
  int status = 0;
  if (::waitpid(pid_, &status, WNOHANG) == 0) {
    look_timer_.set(pause_, [this] { look(); });
    pause_ = std::min(pause_ * 2, kLongestPause);
    return;
  }
  pid_ = 0;
  look_timer_.cancel();
  read_output();
  if (!overrun_.empty()) return conclude(overrun_);
  if (WIFSIGNALED(status)) return conclude(fmt::format("was killed by signal {}", WTERMSIG(status)));
  conclude(WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status)));
}

void RunningChore::time_out(Seconds timeout) {
  overrun_ = fmt::format("took over {} s", timeout.count());
  kill_group(pid_);
  limit_timer_.set(kKillPatience, [this] { conclude(overrun_); });
}

void RunningChore::conclude(const std::string& what_went_wrong) {
  limit_timer_.cancel();
  output_watch_.reset();
  output_.reset();
  const Done done = std::exchange(done_, nullptr);
  if (!done) return;
  if (what_went_wrong.empty()) return done(std::nullopt);
  const std::string line = last_line(tail_);
  done(fmt::format("{} {}{}{}", name_, what_went_wrong, line.empty() ? "" : ": ", line));
}

}  // namespace allot::host
