#include "warden/guard/throttle/own_cgroups.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "host/cgroups/cgroup_mounts.h"
#include "host/files.h"
#include "host/process/processes.h"

namespace allot::warden::guard {
namespace {

constexpr std::uint64_t kPeriodUs = 100'000;
// A process may fork while the others are being moved.
constexpr int kMoveRounds = 10;
constexpr int kMostGenerations = 256;

const char* hierarchy_of(const CgroupHold& cgroup) { return cgroup.is_v2 ? "" : "cpu"; }

std::set<pid_t> members_of(const CgroupHold& cgroup) {
  const auto pids = host::Cgroup{{.path = cgroup.folder}}.processes();
  return {pids.begin(), pids.end()};
}

// The path would tell the user.
tl::unexpected<Error> without_path(const std::string& what, const Error& error) {
  return fail(what + ": " + std::strerror(error.system_code));
}

// One that has ended needs no moving.
Result<> move(pid_t pid, const std::string& folder) {
  auto moved = host::write_small(folder + "/cgroup.procs", std::to_string(pid));
  return moved || moved.error().system_code == ESRCH ? Result<>{} : moved;
}

Result<> make_folder(const std::string& path) {
  return ::mkdir(path.c_str(), 0755) == 0 || errno == EEXIST ? Result<>{} : fail_errno(path);
}

Result<> make_v1(const Hold& hold, const std::string& folder) {
  ALLOT_TRY(make_folder(host::parent_of(folder)));
  ALLOT_TRY(make_folder(folder));
  ALLOT_TRY(host::write_small(folder + "/cpu.cfs_period_us", std::to_string(kPeriodUs)));
  return host::write_small(folder + "/cpu.cfs_quota_us", std::to_string(kPeriodUs * hold.cpu_percent / 100));
}

// What a process has at its move stays charged to where it was, so the limit on memory is one on growth.
Result<> make_v2(const Hold& hold, const std::string& folder) {
  const std::string root = host::parent_of(folder);
  ALLOT_TRY(host::write_small(host::parent_of(root) + "/cgroup.subtree_control", "+cpu"));
  ALLOT_TRY(make_folder(root));
  ALLOT_TRY(host::write_small(root + "/cgroup.subtree_control", "+cpu +memory"));
  ALLOT_TRY(make_folder(folder));
  ALLOT_TRY(host::write_small(folder + "/memory.high", std::to_string(hold.memory_mib << 20)));
  return host::write_small(folder + "/cpu.max", std::to_string(kPeriodUs * hold.cpu_percent / 100) + ' ' +
                                                    std::to_string(kPeriodUs));
}

// The pass may be seconds old, and the id somebody else's by now.
bool is_still_there(const Sighting& process) {
  const auto now = parse_sighting(host::read_small(proc_path(process.pid, "stat")));
  return now && now->started == process.started;
}

// Gives those that are to be moved.
std::vector<pid_t> note_origins(CgroupHold& cgroup, const Activity& activity) {
  const std::set<pid_t> members = members_of(cgroup);
  const std::string mounts = host::read_small("/proc/self/mountinfo");
  std::vector<Origin> origins;
  for (const Sighting& process : activity.processes) {
    if (members.contains(process.pid) || !is_still_there(process)) continue;
    const auto place =
        host::locate_cgroup(hierarchy_of(cgroup), host::read_small(proc_path(process.pid, "cgroup")), mounts);
    const bool is_zombie = host::find_process(process.pid).value_or(host::Process{}).zombie;
    if (place && place->path != cgroup.folder && !is_zombie) origins.push_back({process.pid, place->path});
  }
  if (origins.empty()) return {};
  std::vector<pid_t> outside;
  outside.reserve(origins.size());
  for (const Origin& origin : origins) outside.push_back(origin.pid);
  std::erase_if(cgroup.origins, [&](const Origin& each) { return !members.contains(each.pid); });
  cgroup.origins.insert(cgroup.origins.end(), origins.begin(), origins.end());
  return outside;
}

// One that was born inside goes where its nearest ancestor came from, and an orphan where the first did.
std::string origin_of(const CgroupHold& cgroup, const std::map<pid_t, std::string>& origins, pid_t pid) {
  for (int generation = 0; pid > 0 && generation < kMostGenerations; ++generation) {
    if (const auto known = origins.find(pid); known != origins.end()) return known->second;
    pid = host::find_process(pid).value_or(host::Process{}).parent;
  }
  return cgroup.origins.empty() ? "" : cgroup.origins.front().folder;
}

Result<> move_back(const CgroupHold& cgroup) {
  std::map<pid_t, std::string> origins;
  for (const Origin& origin : cgroup.origins) origins[origin.pid] = origin.folder;
  const auto agents = host::cgroup_of(::getpid(), hierarchy_of(cgroup));
  for (const pid_t pid : members_of(cgroup)) {
    const std::string origin = origin_of(cgroup, origins, pid);
    // A session's cgroup may have been removed when it was left empty.
    if ((origin.empty() || !move(pid, origin)) && agents) ALLOT_TRY(move(pid, agents->path));
  }
  return {};
}

Result<> remove(const CgroupHold& cgroup) {
  for (int round = 0; ::rmdir(cgroup.folder.c_str()) != 0 && errno != ENOENT; ++round) {
    if (round == kMoveRounds) return fail_errno(cgroup.folder);
    ALLOT_TRY(move_back(cgroup));
  }
  return {};
}

}  // namespace

Result<Means> plan_cgroup_hold(const host::CgroupPlace& jobs, const std::string& name, UserId user) {
  const auto v1 = host::cgroup_of(::getpid(), "cpu");
  const std::string base = v1 ? v1->path : host::parent_of(jobs.path);
  const bool has_quotas =
      v1 ? ::access((base + "/cpu.cfs_quota_us").c_str(), F_OK) == 0
         : jobs.is_v2() && host::lists(host::read_small(base + "/cgroup.controllers"), ' ', "cpu");
  if (!has_quotas || ::access(base.c_str(), W_OK) != 0)
    return fail("this host has neither systemd nor a writable cgroup with the cpu controller");
  return CgroupHold{base + '/' + name + '/' + std::to_string(number(user)), !v1};
}

Result<> tighten(const Hold& hold, CgroupHold& cgroup, const Activity& activity, std::string& cpu_enabled_in,
                 const Save& save) {
  const std::vector<pid_t> outside = note_origins(cgroup, activity);
  if (outside.empty()) return {};
  const std::string base = host::parent_of(host::parent_of(cgroup.folder));
  if (cgroup.is_v2 && !host::lists(host::read_small(base + "/cgroup.subtree_control"), ' ', "cpu"))
    cpu_enabled_in = base;
  ALLOT_TRY(save());
  const auto made = cgroup.is_v2 ? make_v2(hold, cgroup.folder) : make_v1(hold, cgroup.folder);
  if (!made) return without_path("cannot make a throttle's cgroup beneath " + base, made.error());
  Result<> all;
  for (const pid_t pid : outside) {
    if (const auto moved = move(pid, cgroup.folder); !moved)
      all = without_path("cannot move a process into its throttle", moved.error());
  }
  return all;
}

Result<> undo(const CgroupHold& cgroup, std::string& cpu_enabled_in) {
  // The user gets their speed back even if a process cannot be moved.
  const auto lift = [&](const char* file, const char* value) {
    std::ignore = host::write_small(cgroup.folder + file, value);
  };
  lift(cgroup.is_v2 ? "/cpu.max" : "/cpu.cfs_quota_us", cgroup.is_v2 ? "max" : "-1");
  if (cgroup.is_v2) lift("/memory.high", "max");
  if (const auto removed = remove(cgroup); !removed)
    return without_path("cannot remove a throttle's cgroup", removed.error());
  const bool was_last = ::rmdir(host::parent_of(cgroup.folder).c_str()) == 0 || errno == ENOENT;
  if (was_last && !cpu_enabled_in.empty())
    std::ignore = host::write_small(std::exchange(cpu_enabled_in, "") + "/cgroup.subtree_control", "-cpu");
  return {};
}

}  // namespace allot::warden::guard
