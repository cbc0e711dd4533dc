#include "host/process/processes.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/text/strings.h"
#include "host/files.h"

namespace allot::host {
namespace {

constexpr std::uint64_t kKib = 1024;

std::string proc_file(pid_t pid, const char* name) {
  return read_small("/proc/" + std::to_string(pid) + name);
}

// Each process's id, with the inode of its folder.
std::map<pid_t, std::uint64_t> list_processes() {
  std::map<pid_t, std::uint64_t> listed;
  for (const Subfolder& entry : subfolders("/proc").value_or(std::vector<Subfolder>{})) {
    if (const auto pid = parse_u32(entry.name)) listed.emplace_hint(listed.end(), *pid, entry.inode);
  }
  return listed;
}

// Takes the processes beneath `root` out of `by_parent`.
std::vector<Process> take_beneath(pid_t root, std::multimap<pid_t, Process>& by_parent) {
  std::vector<Process> taken;
  for (std::size_t next = 0; next <= taken.size(); ++next) {
    const pid_t parent = next == 0 ? root : taken[next - 1].pid;
    while (const auto child = by_parent.extract(parent)) taken.push_back(child.mapped());
  }
  return taken;
}

}  // namespace

std::optional<Process> parse_process(std::string_view stat) {
  // The name, in parentheses, may hold anything. proc(5) numbers the field after it 3.
  const auto name_start = stat.find('(') + 1;
  const auto name_end = stat.rfind(')');
  const auto pid = parse_u32(stat.substr(0, stat.find(' ')));
  if (name_end == stat.npos || !pid) return std::nullopt;
  const auto fields = split(stat.substr(name_end + 1), ' ');
  if (fields.size() < 18) return std::nullopt;
  const auto field = [&](std::size_t number) { return parse_i64(fields[number - 3]).value_or(0); };
  const auto ticks = [](std::int64_t count) { return Millis{count * 1000 / ::sysconf(_SC_CLK_TCK)}; };
  return Process{
      .pid = static_cast<pid_t>(*pid),
      .name = std::string(stat.substr(name_start, name_end - name_start)),
      .parent = static_cast<pid_t>(field(4)),
      .group = static_cast<pid_t>(field(5)),
      .session = static_cast<pid_t>(field(6)),
      .zombie = (fields[0] == "Z" || fields[0] == "X") && field(20) <= 1,  // and no thread lives on
      .user_cpu = ticks(field(14) + field(16)),
      .system_cpu = ticks(field(15) + field(17))};
}

std::optional<Process> find_process(pid_t pid) { return parse_process(proc_file(pid, "/stat")); }

std::vector<Process> processes_of(uid_t user) {
  std::vector<Process> found;
  for (const auto& [pid, inode] : list_processes()) {
    struct stat folder{};
    if (::stat(("/proc/" + std::to_string(pid)).c_str(), &folder) != 0 || folder.st_uid != user) continue;
    if (const auto process = find_process(pid)) found.push_back(*process);
  }
  return found;
}

std::string name_living(const std::vector<pid_t>& pids) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> names;
  for (const pid_t pid : pids) {
    const auto process = find_process(pid);
    if (!process || process->zombie) continue;
    if (names.size() == kMostNamed) return join(names, ", ") + " and more";
    std::string name = printable(process->name);
    std::replace(name.begin(), name.end(), '|', '?');  // which would break Slurm's listings
    names.push_back(std::to_string(pid) + " (" + name + ')');
  }
  return join(names, ", ");
}

bool handles_signal(pid_t pid, int signal) {
  const std::string status = proc_file(pid, "/status");
  const auto has_it = [&](std::string_view heading) {
    const auto at = status.find(heading);
    return at != status.npos &&
           (std::strtoull(&status[at + heading.size()], nullptr, 16) >> (signal - 1) & 1) != 0;
  };
  return signal > 0 && signal <= 64 && (has_it("\nSigCgt:") || has_it("\nSigBlk:"));
}

// By the link's text, since a look at the file itself could hang on a network file system.
bool reads_pipe(pid_t pid) {
  constexpr std::string_view kPipe = "pipe:";
  std::string target(kPipe.size(), '\0');
  const std::string link = "/proc/" + std::to_string(pid) + "/fd/0";
  return ::readlink(link.c_str(), target.data(), target.size()) > 0 && target == kPipe;
}

Usage usage_of(pid_t pid) {
  const Process process = find_process(pid).value_or(Process{});
  const std::string io = proc_file(pid, "/io");
  return {.user_cpu = process.user_cpu,
          .system_cpu = process.system_cpu,
          .read_bytes = value_of(io, "rchar"),
          .written_bytes = value_of(io, "wchar")};
}

MemoryReading resident_memory(pid_t pid) {
  const std::string status = proc_file(pid, "/status");
  return {.own_bytes = (value_of(status, "RssAnon") + value_of(status, "RssShmem")) * kKib,
          .mapped_bytes = value_of(status, "RssFile") * kKib};
}

std::optional<std::uint64_t> proportional_memory(pid_t pid) {
  const std::string rollup = proc_file(pid, "/smaps_rollup");
  if (rollup.find("Pss_Anon") == rollup.npos) return std::nullopt;
  return (value_of(rollup, "Pss_Anon") + value_of(rollup, "Pss_Shmem")) * kKib;
}

std::string variable_of(pid_t pid, std::string_view name) {
  const std::string environment = proc_file(pid, "/environ");
  for (const std::string_view variable : split(environment, '\0')) {
    if (variable.starts_with(name) && variable.substr(name.size()).starts_with('=')) {
      return std::string(variable.substr(name.size() + 1));
    }
  }
  return "";
}

std::vector<Process> Descendants::scan() {
  const auto listed = list_processes();
  std::erase_if(strangers_, [&](const auto& stranger) {
    const auto now = listed.find(stranger.first);
    return now == listed.end() || now->second != stranger.second;
  });
  std::multimap<pid_t, Process> by_parent;
  for (const auto& [pid, inode] : listed) {
    if (strangers_.contains(pid)) continue;
    if (const auto process = find_process(pid)) by_parent.emplace(process->parent, *process);
  }
  auto ours = take_beneath(::getpid(), by_parent);

  // A process whose parent vanished during the scan may yet be ours, so it is not written off.
  std::vector<pid_t> foreign_parents{0};
  for (const auto& [parent, process] : by_parent) {
    if (strangers_.contains(parent)) foreign_parents.push_back(parent);
  }
  for (const pid_t parent : foreign_parents) {
    for (const Process& process : take_beneath(parent, by_parent))
      strangers_[process.pid] = listed.at(process.pid);
  }
  return ours;
}

}  // namespace allot::host
