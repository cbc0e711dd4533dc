#include "controller/turn/errands.h"

#include <spdlog/spdlog.h>
#include <sys/eventfd.h>

#include <filesystem>
#include <list>
#include <thread>

#include "base/text/strings.h"
#include "controller/mailbox.h"
#include "host/process/chore.h"

namespace allot::controller {
namespace {

constexpr std::size_t kPowerCommandsAtOnce = 8;

std::string name_of(const core::Errand& errand) {
  const char* verb = errand.kind == ErrandKind::power_off ? "power-off" : "power-on";
  return std::string(errand.kind == ErrandKind::fence ? "fence" : verb) + " command for " +
         errand.command.back();
}

// The daemon is in libexec/allot. Sites' scripts call `scontrol show hostnames`, and that must be ours.
std::string commands_dir() {
  std::error_code ignored;
  return (std::filesystem::read_symlink("/proc/self/exe", ignored) / "../../../bin").lexically_normal();
}

}  // namespace

class Errands::Runner {
 public:
  Runner(host::EventLoop loop, Fd doorbell, const std::string& socket, Done done)
      : loop_(std::move(loop)),
        doorbell_(std::move(doorbell)),
        environment_(host::chore_environment(socket, commands_dir())),
        done_(std::move(done)),
        thread_([this] { serve(); }) {}

  ~Runner() {
    inbox_.close();
    ring();
    thread_.join();
  }

  void post(core::Errand errand) {
    inbox_.post(std::move(errand));
    ring();
  }

 private:
  struct Running {
    core::Errand errand;
    std::optional<host::RunningChore> chore;
  };

  void ring() const { ::eventfd_write(doorbell_.get(), 1); }

  void serve() {
    const host::Watch watch{loop_, doorbell_.get(), EPOLLIN, [this] {
                              eventfd_t rings = 0;
                              ::eventfd_read(doorbell_.get(), &rings);
                            }};
    while (auto arrived = inbox_.take(SIZE_MAX, wall_clock())) {
      for (core::Errand& errand : *arrived) {
        if (errand.kind == ErrandKind::fence) {
          begin(std::move(errand));
        } else {
          waiting_.push_back(std::move(errand));
        }
      }
      for (; !waiting_.empty() && power_commands_running() < kPowerCommandsAtOnce; waiting_.pop_front())
        begin(std::move(waiting_.front()));
      loop_.turn();
    }
    running_.clear();
  }

  [[nodiscard]] std::size_t power_commands_running() const {
    return static_cast<std::size_t>(std::count_if(running_.begin(), running_.end(), [](const Running& each) {
      return each.errand.kind != ErrandKind::fence;
    }));
  }

  void begin(core::Errand errand) {
    const host::Chore chore{name_of(errand), errand.command, environment_, errand.time_limit};
    spdlog::info("running the {}", chore.name);
    const auto entry = running_.emplace(running_.end());
    entry->errand = std::move(errand);
    entry->chore.emplace(
        loop_, chore, [this, entry](const std::optional<std::string>& failure) { conclude(entry, failure); });
  }

  void conclude(std::list<Running>::iterator entry, const std::optional<std::string>& failure) {
    for (const std::string_view line : split(entry->chore->end_of_output(), '\n')) {
      if (!line.empty()) spdlog::info("{}: {}", name_of(entry->errand), printable(line));
    }
    if (failure) spdlog::warn("{}", *failure);
    done_({entry->errand.kind, std::move(entry->errand.nodes), !failure});
    running_.erase(entry);
  }

  host::EventLoop loop_;
  Fd doorbell_;
  std::vector<std::string> environment_;
  Done done_;
  Mailbox<core::Errand> inbox_;
  std::deque<core::Errand> waiting_;
  std::list<Running> running_;
  std::thread thread_;  // last, since it uses the rest
};

Errands::Errands(std::string socket, Done done) : socket_(std::move(socket)), done_(std::move(done)) {}
Errands::~Errands() = default;

void Errands::run(core::Errand errand) {
  const auto give_up = [&](std::string_view why) {
    spdlog::error("cannot run the {}: {}", name_of(errand), why);
    done_({errand.kind, std::move(errand.nodes), false});
  };
  if (!runner_) {
    auto loop = host::EventLoop::make();
    Fd doorbell{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (!loop || !doorbell) return give_up("no file descriptors are left");
    try {
      runner_ = std::make_unique<Runner>(std::move(*loop), std::move(doorbell), socket_, done_);
    } catch (const std::system_error&) {
      return give_up("no threads are left");
    }
  }
  runner_->post(std::move(errand));
}

}  // namespace allot::controller
