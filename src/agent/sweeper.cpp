#include "agent/sweeper.h"

#include <spdlog/spdlog.h>

#include <csignal>

#include "host/process/marked_processes.h"
#include "host/process/processes.h"
#include "host/tmp/folders.h"

namespace allot::agent {
namespace {

// Killed processes take a while to go.
constexpr Millis kPause{100};

// Gives those that were there, or nothing once the run has left no trace.
std::optional<std::vector<pid_t>> kill_leftovers(const host::RunFolder& folder,
                                                 const host::Launched& launched) {
  if (launched.cgroup.kind == wire::Containment::polling) {
    const auto pids = host::marked_processes(folder.path() + '/', launched.owner);
    for (const pid_t pid : pids) ::kill(pid, SIGKILL);
    return pids.empty() ? std::nullopt : std::optional{pids};
  }
  const host::Cgroup cgroup{launched.cgroup};
  cgroup.kill();
  return cgroup.remove() ? std::nullopt : std::optional{cgroup.processes()};
}

}  // namespace

Sweeper::Sweeper(host::EventLoop& loop, host::RunFolder folder, host::Launched launched, Hooks hooks)
    : loop_(loop),
      folder_(std::move(folder)),
      launched_(std::move(launched)),
      hooks_(std::move(hooks)),
      timer_(loop) {
  timer_.set(Millis{0}, [this] { sweep(); });
}

void Sweeper::sweep() {
  const auto left = kill_leftovers(folder_, launched_);
  if (!left) return run_epilog();
  timer_.set(kPause, [this] { sweep(); });
  if (!hooks_.unkillable ||
      std::chrono::floor<Seconds>(host::Clock::now() - began_) < launched_.unkillable_after)
    return;
  if (std::string names = host::name_living(*left); !names.empty())
    std::exchange(hooks_.unkillable, nullptr)(std::move(names));
}

void Sweeper::run_epilog() {
  for (const host::Record& record : folder_.records().value_or(std::vector<host::Record>{})) {
    const auto* started = std::get_if<host::Started>(&record);
    if (started == nullptr || !started->epilog) continue;
    epilog_.emplace(loop_, *started->epilog, std::bind_front(&Sweeper::remove_tmp, this));
    return;
  }
  remove_tmp(std::nullopt);
}

void Sweeper::remove_tmp(std::optional<std::string> epilog_failure) {
  if (launched_.tmp_folder.empty()) return std::exchange(hooks_.swept, nullptr)(std::move(epilog_failure));
  removal_.emplace(loop_, host::tmp_removal(launched_.tmp_folder),
                   [this, epilog_failure = std::move(epilog_failure)](const auto& failure) {
                     if (failure) spdlog::warn("{}", *failure);
                     std::exchange(hooks_.swept, nullptr)(epilog_failure);
                   });
}

}  // namespace allot::agent
