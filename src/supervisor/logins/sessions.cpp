#include "supervisor/logins/sessions.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/os/starting.h"
#include "base/text/strings.h"
#include "host/files.h"
#include "host/process/marked_processes.h"
#include "supervisor/launch/news.h"
#include "supervisor/launch/plan.h"

namespace allot::supervisor {
namespace {

constexpr const char* kName = "ssh";
constexpr Seconds kHangUpPatience{2};

bool has_cgroup(const host::CgroupPlace& place) { return place.kind != wire::Containment::polling; }

Result<> move_into(const host::CgroupPlace& place, pid_t pid) {
  const std::string cpuset = place.is_v2() ? "" : place.cpuset_path;
  for (const std::string& path : {place.path, cpuset, place.devices_path}) {
    if (!path.empty()) ALLOT_TRY(host::write_small(path + "/cgroup.procs", std::to_string(pid)));
  }
  return {};
}

}  // namespace

Result<std::vector<std::string>> Sessions::take_in(pid_t leader, Tracker& tracker,
                                                   const host::RunFolder& folder) {
  Fd handle{::open(fmt::format("/proc/{}", leader).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!handle) return fail_errno("sshd's process");
  if (!can_spare(handle)) return fail("it has too many sessions");
  auto place = tracker.make_annex(kName);
  ALLOT_TRY(place);
  place_ = std::move(*place);
  ALLOT_TRY(move_into(*place_, leader));
  const Share* share = share_on(assignment_.launch.job.run->placement, assignment_.node);
  bind_to(os_cpus_of(assignment_, share->cpus), leader);
  leaders_[leader] = std::move(handle);
  if (has_cgroup(*place_)) return {};
  mark_ = fmt::format("{}/{}", folder.path(), kName);
  return std::vector{fmt::format("{}={}", host::kMarkVariable, mark_)};
}

std::set<pid_t> Sessions::processes() {
  if (!place_) return {};
  const auto found = has_cgroup(*place_) ? host::Cgroup{*place_}.processes()
                                         : host::marked_processes(mark_, assignment_.launch.job.user());
  std::set<pid_t> pids{found.begin(), found.end()};
  std::erase_if(leaders_,
                [](const auto& leader) { return ::faccessat(leader.second.get(), "stat", F_OK, 0) != 0; });
  for (const auto& [leader, handle] : leaders_) {
    pids.insert(leader);
    const std::string children = host::read_small(fmt::format("/proc/{0}/task/{0}/children", leader));
    for (const std::string_view child : split(children, ' ')) {
      if (const auto pid = parse_u32(child)) pids.insert(static_cast<pid_t>(*pid));
    }
  }
  return pids;
}

std::uint64_t Sessions::measure() {
  if (!place_) return 0;
  if (suspended_) signal(SIGSTOP);
  std::map<pid_t, ForestUsage::Reading> readings;
  std::uint64_t resident_bytes = 0;
  for (const pid_t pid : processes()) {
    const auto process = host::find_process(pid);
    if (!process) continue;
    readings[pid] = {process->parent, host::usage_of(pid)};
    if (!has_cgroup(*place_)) resident_bytes += host::resident_memory(pid).own_bytes;
  }
  usage_.see(std::move(readings));
  return has_cgroup(*place_) ? host::Cgroup{*place_}.memory().own_bytes : resident_bytes;
}

void Sessions::signal(int signal) {
  for (const pid_t pid : processes()) {
    if (!leaders_.contains(pid)) ::kill(pid, signal);
  }
}

void Sessions::suspend(bool suspended) {
  if (std::exchange(suspended_, suspended) != suspended) signal(suspended ? SIGSTOP : SIGCONT);
}

bool Sessions::end() {
  if (!place_) return true;
  if (!hung_up_) {
    hung_up_ = host::Clock::now();
    measure();
    signal(SIGHUP);
    suspend(false);
  }
  if (host::Clock::now() < *hung_up_ + kHangUpPatience) return processes().empty();
  signal(SIGKILL);
  return has_cgroup(*place_) || host::marked_processes(mark_, assignment_.launch.job.user()).empty();
}

}  // namespace allot::supervisor
