#include "base/os/capture.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <thread>

#include "base/os/fd.h"
#include "base/os/starting.h"

namespace allot {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPipeBytes = 1 << 20;

class Child {
 public:
  explicit Child(const Invocation& invocation) {
    if (const auto started = start(invocation); !started) give_up(started.error());
  }

  void add_streams(std::vector<pollfd>& wanted) const {
    for (const Fd& stream : streams_) wanted.push_back({stream.get(), POLLIN, 0});
  }
  [[nodiscard]] bool is_printing() const { return streams_[0] || streams_[1]; }

  [[nodiscard]] std::size_t bytes_held() const { return captured_.out.size() + captured_.err.size(); }

  void read_from(std::size_t stream) {
    if (!streams_.at(stream)) return;
    std::string& text = stream == 0 ? captured_.out : captured_.err;
    std::array<char, 1 << 16> buffer;  // NOLINT(*-member-init): read() fills it
    const ssize_t count = ::read(streams_.at(stream).get(), buffer.data(), buffer.size());
    if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
    if (count == 0 || (count < 0 && errno != EINTR)) streams_.at(stream).reset();
  }

  Result<Captured> finish(Clock::time_point deadline) {
    int status = 0;
    // It exits a moment after it has closed its streams.
    while (!failure_ && (is_printing() || ::waitpid(pid_, &status, WNOHANG) == 0)) {
      if (Clock::now() >= deadline) give_up({"it did not answer in time", ETIMEDOUT});
      std::this_thread::sleep_for(std::chrono::microseconds{100});
    }
    if (failure_) return tl::make_unexpected(*failure_);
    if (WIFSIGNALED(status)) return fail("it died of signal " + std::to_string(WTERMSIG(status)));
    captured_.status = WEXITSTATUS(status);
    return std::move(captured_);
  }

  void give_up(Error error) {
    failure_ = std::move(error);
    std::ignore = std::exchange(captured_, {});  // an assignment would keep the memory
    for (Fd& stream : streams_) stream.reset();
    if (pid_ <= 0) return;
    ::kill(pid_, SIGKILL);
    ::waitpid(std::exchange(pid_, 0), nullptr, 0);
  }

 private:
  Result<> start(const Invocation& invocation) {
    const auto input = file_holding(invocation.input);
    ALLOT_TRY(input);
    std::array<Fd, 2> write_ends;
    for (std::size_t stream = 0; stream < streams_.size(); ++stream) {
      std::array<int, 2> ends{};
      if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
      streams_.at(stream).reset(ends[0]);
      write_ends.at(stream).reset(ends[1]);
    }
    ::fcntl(streams_[0].get(), F_SETPIPE_SZ, kPipeBytes);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, input->get(), STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, write_ends[0].get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, write_ends[1].get(), STDERR_FILENO);
    const int code =
        ::posix_spawn(&pid_, invocation.words.front().c_str(), &actions, nullptr,
                      pointers_to(invocation.words).data(), pointers_to(invocation.environment).data());
    ::posix_spawn_file_actions_destroy(&actions);
    errno = code;
    if (code != 0) return fail_errno("it could not be started");
    return {};
  }

  pid_t pid_ = 0;
  std::array<Fd, 2> streams_;
  Captured captured_;
  std::optional<Error> failure_;
};

void keep_within(std::size_t most_bytes, std::vector<Child>& children) {
  std::size_t held = 0;
  for (const Child& child : children) held += child.bytes_held();
  if (held > most_bytes)
    std::ranges::max_element(children, {}, &Child::bytes_held)->give_up({"it printed too much", EFBIG});
}

}  // namespace

std::vector<Result<Captured>> capture(std::span<const Invocation> invocations, CaptureLimits limits) {
  // If a parent has left this ignored, the kernel throws the statuses away.
  std::signal(SIGCHLD, SIG_DFL);
  const auto deadline = Clock::now() + limits.time;
  std::vector<Child> children(invocations.begin(), invocations.end());
  while (std::ranges::any_of(children, &Child::is_printing) && Clock::now() < deadline) {
    std::vector<pollfd> wanted;
    for (const Child& child : children) child.add_streams(wanted);
    const Millis left = std::max(Millis{0}, std::chrono::ceil<Millis>(deadline - Clock::now()));
    ::poll(wanted.data(), wanted.size(), static_cast<int>(left.count()));
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      if (wanted[at].revents == 0) continue;
      children[at / 2].read_from(at % 2);
      keep_within(limits.bytes, children);
    }
  }
  std::vector<Result<Captured>> results;
  results.reserve(children.size());
  for (Child& child : children) results.push_back(child.finish(deadline));
  return results;
}

std::vector<std::string> own_environment() {
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) variables.emplace_back(*each);
  return variables;
}

}  // namespace allot
