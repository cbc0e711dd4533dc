#include "cli/allocation/interruptible.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/os/exhaustion.h"

namespace allot::cli {
namespace {

bool ends_a_process(int signal) {
  return signal != SIGCHLD && signal != SIGCONT && signal != SIGWINCH && signal != SIGTTIN &&
         signal != SIGTTOU;
}

}  // namespace

Errand::Errand(std::function<void()> work) : done_(std::make_shared<Fd>(::eventfd(0, EFD_CLOEXEC))) {
  if (!*done_) throw_errno();
  thread_ = std::thread([done = done_, work = std::move(work)] {
    work();
    ::eventfd_write(done->get(), 1);
  });
}

Errand::~Errand() {
  if (thread_.joinable()) thread_.detach();
}

Result<void, Interruption> Errand::await(SignalQueue& signals, std::optional<Millis> patience) {
  const auto deadline = patience ? std::optional(steady_now() + *patience) : std::nullopt;
  while (true) {
    std::array<pollfd, 2> wanted{{{done_->get(), POLLIN, 0}, {signals.fd(), POLLIN, 0}}};
    const int ready = ::poll(wanted.data(), wanted.size(), poll_timeout(deadline));
    if (wanted[0].revents != 0) {
      thread_.join();
      return {};
    }
    if (ready == 0 && steady_now() >= *deadline) return tl::make_unexpected(Interruption{});
    if (const auto signal = signals.take(); signal && ends_a_process(static_cast<int>(signal->ssi_signo))) {
      return tl::make_unexpected(Interruption{static_cast<int>(signal->ssi_signo)});
    }
  }
}

int poll_timeout(std::optional<SteadyTime> deadline) {
  if (!deadline) return -1;
  const Millis left = std::chrono::ceil<Millis>(*deadline - steady_now());
  return static_cast<int>(std::clamp<Millis::rep>(left.count(), 0, INT_MAX));
}

}  // namespace allot::cli
