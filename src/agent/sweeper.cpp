#include "agent/sweeper.h"

#include <csignal>
#include <set>

#include "host/processes.h"

namespace allot::agent {
namespace {

// Killed processes take a while to go.
constexpr Millis kPause{100};

// Without a cgroup, the run's processes are those with its mark, their children, and whatever shares a
// session with them. Only the owner's count, since anybody can copy a mark.
std::vector<pid_t> marked_processes(const host::RunFolder& folder, UserId owner) {
  auto others = host::processes_of(number(owner));
  std::set<pid_t> pids;
  std::set<pid_t> sessions;
  const auto take = [&](const auto& belongs) {
    return std::erase_if(others, [&](const host::Process& process) {
      if (process.zombie || !belongs(process)) return false;
      pids.insert(process.pid);
      sessions.insert(process.session);
      return true;
    });
  };
  take([&](const host::Process& process) {
    return host::variable_of(process.pid, host::kMarkVariable).starts_with(folder.path() + '/');
  });
  const auto related = [&](const host::Process& process) {
    return pids.contains(process.parent) || sessions.contains(process.session);
  };
  while (take(related) > 0) {
  }
  return {pids.begin(), pids.end()};
}

// Gives those that were there, or nothing once the run has left no trace.
std::optional<std::vector<pid_t>> kill_leftovers(const host::RunFolder& folder,
                                                 const host::Launched& launched) {
  if (launched.cgroup.kind == wire::Containment::polling) {
    const auto pids = marked_processes(folder, launched.owner);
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
    epilog_.emplace(loop_, *started->epilog, std::move(hooks_.swept));
    return;
  }
  std::exchange(hooks_.swept, nullptr)(std::nullopt);
}

}  // namespace allot::agent
