#include "host/cgroups/cgroup.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "host/files.h"

namespace allot::host {
namespace {

Result<> make_folder(const std::string& path) {
  if (::mkdir(path.c_str(), 0755) != 0 && errno != EEXIST) return fail_errno(path);
  return {};
}

// The cgroup and all beneath it, each before its children.
std::vector<std::string> subtree(const std::string& path) {
  std::vector<std::string> paths{path};
  for (std::size_t next = 0; next < paths.size(); ++next) {
    const std::string folder = paths[next];
    if (struct stat facts{}; ::stat(folder.c_str(), &facts) != 0 || facts.st_nlink <= 2) continue;
    for (const auto& child : subfolders(folder).value_or(std::vector<Subfolder>{})) {
      paths.push_back(folder + '/' + child.name);
    }
  }
  return paths;
}

bool remove_subtree(const std::string& path) {
  if (::rmdir(path.c_str()) == 0 || errno == ENOENT) return true;
  for (auto paths = subtree(path); !paths.empty(); paths.pop_back()) {
    if (::rmdir(paths.back().c_str()) != 0 && errno != ENOENT) return false;
  }
  return true;
}

std::uint64_t read_number(const std::string& path) { return parse_u64(trim(read_small(path))).value_or(0); }

// A v1 cpuset admits no process until it has CPUs and memory nodes.
Result<> create_v1_cpuset(const std::string& path, const std::string& cpus) {
  ALLOT_TRY(make_folder(path));
  const auto inherited = [&](const char* file) { return read_small(parent_of(path) + file); };
  ALLOT_TRY(write_small(path + "/cpuset.mems", inherited("/cpuset.mems")));
  return write_small(path + "/cpuset.cpus", cpus.empty() ? inherited("/cpuset.cpus") : cpus);
}

// IndexSet's own text may have a stride, which the kernel spells differently.
std::string cpu_list(const IndexSet& cpus) {
  std::vector<std::string> numbers;
  for (const std::uint32_t cpu : cpus.values()) numbers.push_back(std::to_string(cpu));
  return join(numbers, ",");
}

}  // namespace

CgroupPlace CgroupPlace::child(const std::string& name) const {
  const auto beneath = [&](const std::string& folder) { return folder.empty() ? "" : folder + '/' + name; };
  return {kind, beneath(path), beneath(cpuset_path), beneath(devices_path)};
}

CgroupPlace CgroupPlace::parent() const {
  return {kind, parent_of(path), parent_of(cpuset_path), parent_of(devices_path)};
}

Result<> Cgroup::create(const IndexSet& cpus) const {
  ALLOT_TRY(make_folder(place_.path));
  if (has_own_cpuset_folder()) return create_v1_cpuset(place_.cpuset_path, cpu_list(cpus));
  if (place_.cpuset_path.empty() || cpus.empty()) return {};
  return write_small(place_.cpuset_path + "/cpuset.cpus", cpu_list(cpus));
}

Result<> Cgroup::delegate(bool cpus_too) const {
  if (!place_.is_v2()) return {};
  return write_small(place_.path + "/cgroup.subtree_control", cpus_too ? "+memory +cpuset" : "+memory");
}

Result<> Cgroup::limit_memory(std::uint64_t bytes) const {
  const std::string limit = std::to_string(bytes);
  const auto set = [&](const char* file, std::string_view value) {
    return write_small(place_.path + file, value);
  };
  ALLOT_TRY(set(place_.is_v2() ? "/memory.max" : "/memory.limit_in_bytes", limit));
  auto swap = place_.is_v2() ? set("/memory.swap.max", "0") : set("/memory.memsw.limit_in_bytes", limit);
  if (swap || swap.error().system_code != ENOENT) return swap;
  // This kernel does not count swap.
  return place_.is_v2() ? Result<>{} : set("/memory.swappiness", "0");
}

// Moving a whole process takes a lock of the whole machine, and milliseconds. Being born inside does not, and
// neither does a thread that moves itself.
Result<Birth> Cgroup::fork_into() const {
  if (place_.is_v2()) {
    const Fd folder{::open(place_.path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
    if (!folder) return fail_errno(place_.path);
    clone_args how{
        .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = static_cast<__u64>(folder.get())};
    const long child = ::syscall(SYS_clone3, &how, sizeof how);
    if (child >= 0) return Birth{static_cast<pid_t>(child)};
    // Kernels before 5.7 and containers' system call filters refuse it.
  }
  const pid_t child = ::fork();
  if (child < 0) return fail_errno("fork");
  return Birth{child, child == 0 ? enter() : Result<>{}};
}

Result<> Cgroup::enter() const {
  ALLOT_TRY(write_small(place_.path + (place_.is_v2() ? "/cgroup.procs" : "/tasks"), "0"));
  if (has_own_cpuset_folder()) ALLOT_TRY(write_small(place_.cpuset_path + "/tasks", "0"));
  if (!place_.devices_path.empty()) ALLOT_TRY(write_small(place_.devices_path + "/tasks", "0"));
  return {};
}

MemoryReading Cgroup::memory() const {
  const bool v2 = place_.is_v2();
  const std::string stat = read_small(place_.path + "/memory.stat");
  const auto own = value_of(stat, v2 ? "anon" : "total_rss") + value_of(stat, v2 ? "shmem" : "total_shmem");
  const auto all = read_number(place_.path + (v2 ? "/memory.current" : "/memory.usage_in_bytes"));
  return {.own_bytes = own,
          .other_bytes = all - std::min(all, own),
          .mapped_bytes = value_of(stat, v2 ? "file_mapped" : "total_mapped_file"),
          .high_bytes = read_number(place_.path + (v2 ? "/memory.peak" : "/memory.max_usage_in_bytes"))};
}

std::uint64_t Cgroup::oom_kills() const {
  const char* file = place_.is_v2() ? "/memory.events" : "/memory.oom_control";
  return value_of(read_small(place_.path + file), "oom_kill");
}

std::vector<pid_t> Cgroup::processes() const {
  std::vector<pid_t> pids;
  for (const std::string& folder : subtree(place_.path)) {
    const std::string listing = read_small(folder + "/cgroup.procs");
    for (const std::string_view line : split(listing, '\n')) {
      // A process of another PID namespace is listed as 0.
      if (const auto pid = parse_u32(line).value_or(0); pid > 0) pids.push_back(static_cast<pid_t>(pid));
    }
  }
  return pids;
}

void Cgroup::kill() const {
  if (place_.is_v2() && write_small(place_.path + "/cgroup.kill", "1")) return;
  for (const pid_t pid : processes()) ::kill(pid, SIGKILL);
}

bool Cgroup::remove() const {
  return remove_subtree(place_.path) && (!has_own_cpuset_folder() || remove_subtree(place_.cpuset_path)) &&
         (place_.devices_path.empty() || remove_subtree(place_.devices_path));
}

}  // namespace allot::host
