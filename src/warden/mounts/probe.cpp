#include "warden/mounts/probe.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace allot::warden {
namespace {

constexpr Millis kLongestPause{1000};  // between looks at a process that has not ended
constexpr Millis kUsualInterval = Minutes{1};
constexpr Millis kIntervalInDoubt = Seconds{5};
constexpr Seconds kLongestTimeout = std::chrono::years{100};  // the steady clock's count would overflow

// Any other error is an answer. Above all, a server may well refuse root what it grants its users.
bool means_broken(int error_code) {
  constexpr std::array kCodes{ESTALE,    EIO,          ENOTCONN, ECONNABORTED, ETIMEDOUT, ESHUTDOWN,
                              EHOSTDOWN, EHOSTUNREACH, ENODEV,   ENOENT,       ENOTDIR};
  return std::ranges::count(kCodes, error_code) > 0;
}

}  // namespace

Result<pid_t> Question::start(const std::string& path) {
  const pid_t child = ::fork();
  if (child < 0) return fail_errno("fork");
  if (child > 0) return child;
  // After a fork() among threads, so only system calls follow.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_NAME, "allot-probe");
  ::closefrom(0);
  struct statfs facts{};
  ::_exit(::statfs(path.c_str(), &facts) == 0 ? 0 : errno);
}

Question::Question(host::EventLoop& loop, pid_t asker, Answered answered)
    : asker_(asker), answered_(std::move(answered)), timer_(loop) {
  timer_.set(pause_, [this] { look(); });
}

void Question::withdraw() {
  answered_ = nullptr;
  if (is_open()) ::kill(asker_, SIGKILL);
}

void Question::look() {
  int status = 0;
  if (::waitpid(asker_, &status, WNOHANG) == 0) {
    pause_ = std::min(pause_ * 2, kLongestPause);
    return timer_.set(pause_, [this] { look(); });
  }
  asker_ = 0;
  timer_.cancel();
  if (answered_) answered_(WIFEXITED(status) ? WEXITSTATUS(status) : EINTR);
}

Probe::Probe(host::EventLoop& loop, Strays& strays, std::string path, Seconds timeout, host::Callback changed)
    : loop_(loop),
      strays_(strays),
      path_(std::move(path)),
      timeout_(std::min(timeout, kLongestTimeout)),
      changed_(std::move(changed)),
      timer_(loop) {
  timer_.set(Millis{0}, [this] { ask(); });
}

Probe::~Probe() {
  std::erase_if(strays_, [](const auto& each) { return !each->is_open(); });
  if (!question_) return;
  question_->withdraw();
  strays_.push_back(std::move(question_));
}

void Probe::ask() {
  const auto asker = Question::start(path_);
  if (!asker) {
    spdlog::warn("cannot probe {} for now: {}", path_, asker.error().message);
    return timer_.set(kUsualInterval, [this] { ask(); });
  }
  question_ = std::make_unique<Question>(loop_, *asker, [this](int error_code) { hear(error_code); });
  timer_.set(timeout_, [this] {
    question_->look();  // we may have been held up ourselves
    if (question_->is_open())
      conclude(fmt::format("{} has not answered for {} s; see to its server", path_, timeout_.count()));
  });
}

// One failure may be a mount that is just being replaced, so it takes two in a row.
void Probe::hear(int error_code) {
  const bool failed = means_broken(error_code);
  const bool is_sure = std::exchange(failed_last_time_, failed);
  timer_.set(std::min<Millis>(failed ? kIntervalInDoubt : kUsualInterval, Millis{timeout_} / 2),
             [this] { ask(); });
  if (!failed) return conclude(std::nullopt);
  if (is_sure)
    conclude(
        fmt::format("{}: {}; see to its server, or mount it again", path_, ::strerrordesc_np(error_code)));
}

void Probe::conclude(std::optional<std::string> trouble) {
  if (trouble == trouble_) return;
  trouble_ = std::move(trouble);
  changed_();
}

}  // namespace allot::warden
